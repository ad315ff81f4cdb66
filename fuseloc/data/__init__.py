"""Files in, typed values out."""
