"""Check an output against evidence, and settle a panel by it."""
