"""Learn agents' weights from history, certify a threshold, and plan whom to ask."""
