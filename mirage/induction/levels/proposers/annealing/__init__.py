"""Simulated annealing over a compact table of rules: a view of a hypothesis with no categories or spacing."""
