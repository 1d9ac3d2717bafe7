"""Local and remote models. Heavy packages load on first use."""
