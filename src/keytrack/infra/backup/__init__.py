"""A whole installation in one zip file, which opens on either kind of database and media store."""
