"""Trains the shipped models, and refits them without a benchmark's test proteins."""
