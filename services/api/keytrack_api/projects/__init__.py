"""Projects, their labels and their instructions."""
