"""scikit-learn: its rules, its rounding, and readers of its trees."""
