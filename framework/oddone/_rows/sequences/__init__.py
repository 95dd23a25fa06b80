"""Sequences: each row is a list of events, in order and with repeats."""
