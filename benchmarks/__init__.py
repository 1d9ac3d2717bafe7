"""Every figure in the docs."""

import os

# The figures are for the local models, whatever chat model the shell names.
os.environ.pop("MOOT_LLM", None)
