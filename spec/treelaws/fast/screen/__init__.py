"""Floats propose, the specification decides: NumPy shortlists candidates for ``core``."""
