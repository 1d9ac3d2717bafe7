"""`record`: JSON objects, voted on field by field."""
