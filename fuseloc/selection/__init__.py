"""Calls in, rankings and subsets of predictors out."""

from fuseloc.selection.selector import PredictorSelector

__all__ = ["PredictorSelector"]
