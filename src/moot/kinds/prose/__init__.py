"""When two answers in words are the same: first by fixed rules, then by models."""
