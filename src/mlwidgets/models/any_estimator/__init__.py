"""Any scikit-learn estimator as an algorithm."""
