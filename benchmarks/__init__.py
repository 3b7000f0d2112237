"""Run one with `make bench NAME=x`. Each prints its figures beside their targets."""
