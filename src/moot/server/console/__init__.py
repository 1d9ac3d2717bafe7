"""The pages that `moot serve` and `moot label` show in a browser."""
