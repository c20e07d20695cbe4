"""The audit: whether a given tree is right, node by node, and if not why not."""
