"""A reader for each kind of input file, over one table reader."""
