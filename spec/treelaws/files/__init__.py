"""Trees and rules, to and from JSON."""
