"""Booking pay, and sending each payment at most once."""
