"""The first stage of reading, and the only one that guesses: a file's dialect, from its head."""
