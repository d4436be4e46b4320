"""Outputs that are sets of facts: finding their notation, reading them as graphs, and taking those apart."""
