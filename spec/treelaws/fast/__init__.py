"""Faster ways to the answers that ``core`` defines. Each has a law that it agrees."""
