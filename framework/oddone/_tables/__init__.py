"""From files and frames to typed rows, and from those to transactions and features."""
