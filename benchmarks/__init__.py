"""The commands behind every published figure, and those that build what ships."""
