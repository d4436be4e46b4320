"""The schema engine: a CSCG for each schema, and an episodic memory that resolves through them."""

from mirage.engine.compiler import SchemaGraph
from mirage.engine.library import SchemaLibrary
from mirage.engine.memory import EpisodicMemory

__all__ = ["EpisodicMemory", "SchemaGraph", "SchemaLibrary"]
