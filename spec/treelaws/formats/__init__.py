"""Tables and trees in; text, JSON, rules and pictures out."""
