"""Seeded floor plans with exact labels: layout, then building, furnishing, drawing and wear."""
