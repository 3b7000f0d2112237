"""The life of a job: transitions, leasing, gold, budget, and which submission is current."""
