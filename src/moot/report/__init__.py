"""Self-contained HTML pages. They need the `report` extra."""
