"""`set` and `ranking`: answers that are lists, without and with an order."""
