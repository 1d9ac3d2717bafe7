"""Words, sentences, figures, units and dates. Nothing here knows of votes."""
