"""Every error that the library raises on purpose."""


class CSCGError(Exception):
    """The root of them all: a wrong shape, a bad option or a damaged file."""


class UnknownSymbolError(CSCGError):
    """A sequence holds a symbol or an action that the model lacks."""


class ZeroProbabilityError(CSCGError):
    """No path through the graph emits a sequence."""
