"""Giving a worker a job: which segment, when it is gold, and on what terms."""
