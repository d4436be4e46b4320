"""Models on disk: a NumPy archive of plain arrays with a JSON header. Nothing is pickled."""

import json
import os
import secrets
import shutil
import zipfile
import zlib
from pathlib import Path

import numpy as np

from cscg.errors import CSCGError
from cscg.model import CSCG

FORMAT, VERSION = "cscg", 1
_ARRAYS = ("transitions", "initial", "emissions")
_DAMAGE = (ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


def save(model: CSCG, path: str | os.PathLike[str]) -> None:
    """Write the model to `path`, whole or not at all. A file that is there keeps its owner and its links."""
    header = {
        "format": FORMAT,
        "version": VERSION,
        "clones": list(model.clones.items()),
        "actions": model.actions,
        "symbols": model.symbols,
    }
    arrays = {name: getattr(model, name) for name in _ARRAYS}
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise CSCGError(f"{os.fspath(path)}: cannot be written: it is not a plain file")
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise CSCGError(f"{os.fspath(path)}: cannot be written: it is read-only")
    scratch = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        with scratch.open("wb") as file:
            np.savez_compressed(file, header=json.dumps(header), **arrays)
        if not target.exists():
            scratch.replace(target)
        elif _owner_and_links(target) == _owner_and_links(scratch):
            shutil.copymode(target, scratch)
            scratch.replace(target)
        else:  # a new file would lose them
            shutil.copyfile(scratch, target)
    except OSError as problem:
        raise CSCGError(f"{os.fspath(path)}: cannot be written: {problem.strerror}") from None
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def _owner_and_links(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_uid, status.st_gid, status.st_nlink


def load(path: str | os.PathLike[str]) -> CSCG:
    """Read a model that `save` wrote."""
    try:
        return _read(path)
    except OSError as problem:
        cause = f"cannot be read: {problem.strerror}"
    except CSCGError as problem:
        cause = str(problem)
    except _DAMAGE:
        cause = "this is not a model that cscg.save wrote, or it is damaged"
    raise CSCGError(f"{os.fspath(path)}: {cause}")


def _read(path: str | os.PathLike[str]) -> CSCG:
    with open(path, "rb") as file, np.load(file, allow_pickle=False) as archive:
        header = json.loads(str(archive["header"]))
        if header["format"] != FORMAT:
            raise ValueError(header["format"])
        if header["version"] > VERSION:
            raise CSCGError(
                f"its format is version {header['version']}, and this cscg reads up to {VERSION}; upgrade it"
            )
        arrays = {name: archive[name] for name in _ARRAYS}
        return CSCG(dict(header["clones"]), actions=header["actions"], symbols=header["symbols"], **arrays)
