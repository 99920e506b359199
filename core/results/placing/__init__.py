"""Moving a result into metres or onto the map."""
