"""From clusters to a consensus: voices, strategies, confidence and risk."""
