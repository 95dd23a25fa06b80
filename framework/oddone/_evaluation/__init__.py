"""Compares recipes by cross-validation."""
