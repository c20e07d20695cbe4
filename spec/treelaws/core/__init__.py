"""The specification. It is pure and exact, and does everything the naive way.

Read it from ``grow``, and go down to what that uses:

- ``grow``: decide, divide, and do the same in each branch.
- ``decision``: the right choices at a node, from ``stopping``, ``candidates`` and ``selection``.
- ``splits``, ``impurity``, ``information`` and ``summary``: how a candidate is scored.
- ``site``, ``sample``, ``routing`` and ``dataset``: a node, its rows, and where a test sends them.
- ``rules``: what tells ID3, C4.5 and CART apart.
- ``tree``, ``stops``, ``predict`` and ``importance``: the result, and its use.
- ``surrogates``, ``costs`` and ``best_first``: the rest of CART.
- ``prune``, ``methods``, ``pessimism``, ``weakest_link`` and ``choosing_alpha``: cutting it back.

Numbers come from ``treelaws.exact``: a score is a fraction, or a sum of logarithms that is kept
as a formula. A law that a docstring names is stated and proved in the book.
"""
