"""How the wheel is built: by setuptools, with the kernels compiled into it. An editable install compiles none."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403
from setuptools.command.build_py import build_py


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    """Compiling runs the package, so it needs what the package needs."""
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [*build_meta.get_requires_for_build_wheel(config_settings), *project["dependencies"]]


class BuildWithKernels(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode or os.environ.get("NUMBA_DISABLE_JIT"):
            return
        folder = Path(self.build_lib).resolve()
        paths = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-B", "-m", "mirage.warm_up", "--ship"]
        if subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": paths}).returncode:
            self.warn("some kernels are not in the wheel, and will be compiled on first use")
