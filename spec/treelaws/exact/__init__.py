"""Numbers that never round, and recursion of any depth."""
