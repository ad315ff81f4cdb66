"""Downloads of input files, and the HTTP session that all requests share."""
