"""Measuring the quality of workers' jobs, and flagging likely cheats (section 4.3 of the paper)."""
