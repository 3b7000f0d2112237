"""The database, events, media, backups, metrics and settings."""
