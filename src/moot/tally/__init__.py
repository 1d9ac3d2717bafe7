"""From readings to a count: clusters, voices, confidence, risk and gates."""
