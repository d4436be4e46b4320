"""Where the decomposer's weights are kept, and how they are read."""

from pathlib import Path

from mirage.errors import MirageError, ModelError
from mirage.files import StrPath
from mirage.neural.decomposer import Decomposer
from mirage.neural.loop import MODEL_FILE, seeded
from mirage.neural.options import Architecture
from mirage.neural.storage import Format

FORMAT = Format("decomposer")
SHIPPED = Path(__file__).with_name("decomposer.safetensors")


def load_decomposer(path: StrPath | None = None) -> Decomposer:
    """The network in a file or in the folder of a training run; by default, the shipped one."""
    file = SHIPPED if path is None else Path(path)
    stored = FORMAT.load(file / MODEL_FILE if file.is_dir() else file)
    try:
        with stored.interpreting(), seeded(0):  # which leaves the caller's random state alone
            model = Decomposer(Architecture(**stored.settings["architecture"]))
    except MirageError as error:
        raise error if isinstance(error, ModelError) else ModelError(str(error), stored.source) from None
    stored.restore(model)
    return model.eval()
