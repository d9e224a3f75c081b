"""Sets of (node, neighbour) pairs of numbers, and what their nodes have in common."""
