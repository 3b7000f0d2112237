"""The default method: a ridge-regression template, searched by dynamic programming. See `pipeline`."""
