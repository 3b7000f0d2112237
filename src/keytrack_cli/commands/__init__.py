"""One module a command. Each imports its machinery when called, so `--help` stays quick."""
