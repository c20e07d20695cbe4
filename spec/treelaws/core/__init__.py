"""The specification: pure, exact, and one chapter to a file."""
