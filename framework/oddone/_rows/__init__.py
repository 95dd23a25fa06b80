"""Row kinds. Each is a folder behind `protocols.RowKind`, and no other code asks which it has."""
