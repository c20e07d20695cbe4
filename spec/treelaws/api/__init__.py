"""The functions that :mod:`treelaws` offers. They join tables, the screen, ``core`` and the audit."""
