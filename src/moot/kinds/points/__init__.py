"""Answers that are many points: the findings of a review, and the claims of a long text."""
