"""The sample video, drawn by code together with its true boxes."""
