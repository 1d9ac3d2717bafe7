"""A file or folder for each kind of answer: how to read, compare, show and combine it."""
