"""The audit: whether a given tree is right, node by node. It returns data, and no wording."""
