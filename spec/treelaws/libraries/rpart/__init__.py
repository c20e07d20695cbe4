"""rpart: its rules, its rounding, and the exporter of its trees."""
