"""Recipes, and the registry of the components that they name."""
