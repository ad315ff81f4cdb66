"""Ranks predictors by their calls, and chooses subsets of them."""

from fuseloc.selection.selector import PredictorSelector

__all__ = ["PredictorSelector"]
