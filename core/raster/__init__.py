"""Reading plans and telling ink from paper."""
