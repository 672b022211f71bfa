"""Curves of common scikit-learn estimators, for about the cost of one fit."""
