"""What the services share: the domain, formats, database, events and media store."""
