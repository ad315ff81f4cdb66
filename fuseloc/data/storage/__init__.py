"""Opening files, writing them safely, and caching results."""
