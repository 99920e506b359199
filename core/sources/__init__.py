"""From a file to a picture of the plan."""
