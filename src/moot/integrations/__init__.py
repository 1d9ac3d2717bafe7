"""Thin adapters for other frameworks. Each module imports its framework, which moot does not install."""
