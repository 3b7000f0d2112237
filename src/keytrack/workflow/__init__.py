"""The rules of a job's life. The gateway and the turk service change jobs only through this package.

`new_jobs` constructs jobs, and `transitions` changes their state. `leasing` gives one to a worker, `editing`
saves and submits it, and `current` picks the submission that counts for a segment.
"""
