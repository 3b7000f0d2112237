"""Accounts, tokens and invitations."""
