"""Running a team: who does what, comments on their work, and their figures."""
