"""The one pipeline from a panel's replies to its `Consensus`, and the ways to drive it."""
