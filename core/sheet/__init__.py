"""What is on the sheet before any room is found: ink, lettering and texts."""
