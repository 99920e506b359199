"""The result: its edits, its file and its place on the map."""
