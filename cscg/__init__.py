"""Clone-structured cognitive graphs: hidden Markov models in which each state is a clone of one symbol."""

from cscg.errors import CSCGError, UnknownSymbolError, ZeroProbabilityError
from cscg.model import CSCG
from cscg.rebinding import rebind

__all__ = ["CSCG", "CSCGError", "UnknownSymbolError", "ZeroProbabilityError", "rebind"]
