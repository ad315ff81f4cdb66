"""The steps of the default method, in the order in which `localizer.py` takes them."""
