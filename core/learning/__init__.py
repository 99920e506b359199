"""Training and scoring the networks."""
