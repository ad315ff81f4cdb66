"""Which sequences are related."""
