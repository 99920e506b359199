"""Finding walls with no model and no labels (de las Heras, Valveny and Sánchez, 2013)."""
