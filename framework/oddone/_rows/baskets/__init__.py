"""Baskets: each row is a set of items."""
