class InputError(ValueError):
    """A fault in the user's data, recipe or options. The CLI prints it and exits with 2."""
