"""Find the small, readable grammar behind example pairs, and solve new commands with it."""

from mirage.errors import MirageError

__all__ = ["MirageError"]
