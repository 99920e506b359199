"""The pixel network that says where walls, openings and the outside are."""
