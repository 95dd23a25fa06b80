"""Find the odd rows in a table or transaction file, at a chosen false-alarm rate, with reasons."""
