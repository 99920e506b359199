"""Reading what is written on a plan."""
