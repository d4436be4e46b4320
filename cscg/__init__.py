"""Clone-structured cognitive graphs: hidden Markov models in which each state is a clone of one symbol."""

from cscg.errors import CSCGError, UnknownSymbolError, ZeroProbabilityError
from cscg.model import CSCG
from cscg.rebinding import rebind
from cscg.resizing import merge_clones, split_clones
from cscg.storage import load, save
from cscg.training import Training, learn_em, learn_emissions, learn_viterbi

__all__ = [
    "CSCG",
    "CSCGError",
    "Training",
    "UnknownSymbolError",
    "ZeroProbabilityError",
    "learn_em",
    "learn_emissions",
    "learn_viterbi",
    "load",
    "merge_clones",
    "rebind",
    "save",
    "split_clones",
]
