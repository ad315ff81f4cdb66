"""Puts the parts together: schemes, the annotator and cross-validation. Only this package makes folds."""
