"""Pruning: one fold, and a small method for each way to use it."""
