"""Everything that reads pixels: ingest, paths, suggestions and exports."""
