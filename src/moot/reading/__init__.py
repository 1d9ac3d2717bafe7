"""A raw reply becomes a reading: a typed final answer, or the reason that it is no vote."""
