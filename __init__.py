"""Floorgraph: pictures of floor plans as classified vector layers."""
