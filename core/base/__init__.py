"""What both halves share. It imports only the standard library."""
