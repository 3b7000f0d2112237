"""Payments, the ledger, payouts and earnings. The turk service does the booking."""
