"""How good a method is on proteins that it did not learn from."""
