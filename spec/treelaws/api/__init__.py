"""The public functions, which join tables, the screen, ``core`` and the audit."""
