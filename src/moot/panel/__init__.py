"""Ask live agents, blind and in parallel."""
