"""The command line, folder runs, the server and set-up."""
