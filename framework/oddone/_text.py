"""Keeps users' text from acting as anything but text."""

import re

# Control characters steer a terminal, and the bidirectional marks reorder a line.
_STEERING = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return _STEERING.sub(lambda match: ascii(match[0])[1:-1], text)
