"""The public functions, and the one place that wires models into the core."""
