"""The command line, and the wiring of services into processes."""
