"""The optional parts of an install, and the one check that a part is there."""

from importlib.util import find_spec

from mirage.errors import MissingExtraError

EXTRAS = {  # the modules that each extra of pyproject.toml brings
    "dask": ("distributed",),
    "encoder": ("torch", "transformers"),
    "train": ("torch", "matplotlib"),
    "vision": ("torch", "matplotlib", "PIL", "sklearn", "transformers"),
}


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise an error that says how to install `extra`, unless `modules` are installed: by default, all of its own.

    Nothing is imported.

    >>> require_extra("vision", "reading images", "not_installed")
    Traceback (most recent call last):
    mirage.errors.MissingExtraError: reading images needs not_installed: pip install 'mirage-schema[vision]'
    """
    if missing := [module for module in modules or EXTRAS[extra] if find_spec(module) is None]:
        raise MissingExtraError(
            f"{purpose} needs {' and '.join(missing)}: pip install 'mirage-schema[{extra}]'"
        )
