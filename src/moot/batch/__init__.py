"""Many items, on many cores or machines, resumably."""
