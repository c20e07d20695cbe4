"""Real libraries: for each, its rules, a model of its rounding, and a reader of its trees."""
