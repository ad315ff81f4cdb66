"""The homology search, and other ways to tell that sequences are related."""
