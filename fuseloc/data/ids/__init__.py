"""Which protein a file means by a name."""
