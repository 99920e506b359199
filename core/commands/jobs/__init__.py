"""What the algorithms do, from files to files. Only the engine imports these."""
