"""Many live votes in one run that can be killed and taken up again."""
