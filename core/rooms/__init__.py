"""Rooms, walls and openings from classified regions."""
