"""A fitted model: its members and their blend, its threshold, its verdicts and its file."""
