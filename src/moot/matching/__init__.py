"""Whether two readings mean the same, and the clusters that follow."""
