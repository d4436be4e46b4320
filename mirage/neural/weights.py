"""Where the decomposer's weights are kept, and how they are read."""

from pathlib import Path

import numpy as np

from mirage.errors import MirageError, ModelError
from mirage.files import StrPath
from mirage.neural.inference import Network, weight_shapes
from mirage.neural.options import Architecture
from mirage.storage import MODEL_FILE, Format

FORMAT = Format("decomposer")
SHIPPED = Path(__file__).with_name("decomposer.safetensors")


def load_network(path: StrPath | None = None) -> Network:
    """The network in a file or in the folder of a training run; by default, the shipped one."""
    file = SHIPPED if path is None else Path(path)
    stored = FORMAT.load(file / MODEL_FILE if file.is_dir() else file)
    try:
        with stored.interpreting():
            architecture = Architecture(**stored.settings["architecture"])
    except MirageError as error:
        raise error if isinstance(error, ModelError) else ModelError(str(error), stored.source) from None
    stored.check(weight_shapes(architecture))
    return Network(architecture, {name: array.astype(np.float32) for name, array in stored.arrays.items()})
