"""Tables: each row has one cell in every column."""
