"""One file for each localizer. Every `Tool` that a file here defines is found by itself."""
