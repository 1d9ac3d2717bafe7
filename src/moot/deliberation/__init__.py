"""Whether a discussion has converged, and what its agents are told on the way there."""
