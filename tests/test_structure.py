"""The import rules, light start-up, and the wheel."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LEAVES = {"mirage.errors", "mirage.files", "mirage.jit"}
MAY_IMPORT = {
    "cscg": set(),
    "mirage.grammar": LEAVES,
    "mirage.corpus": LEAVES,
    "mirage.induction": LEAVES | {"mirage.grammar", "mirage.corpus", "cscg"},
    "mirage.neural": LEAVES | {"mirage.grammar"},
    "mirage.engine": LEAVES | {"mirage.grammar", "cscg", "mirage.neural"},
    "mirage.report": LEAVES
    | {"mirage.grammar", "mirage.corpus", "mirage.induction", "mirage.engine", "cscg"},
    "mirage.baselines": LEAVES | {"mirage.grammar", "mirage.corpus", "mirage.neural"},
    "mirage.zeroshot": LEAVES | {"mirage.grammar", "mirage.corpus", "mirage.neural"},
}


def imports_of(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_import_rules(package):
    names = [name.split(".") for name in imports_of(package.replace(".", "/"))]
    used = {
        ".".join(name[: 2 if name[0] == "mirage" else 1]) for name in names if name[0] in ("mirage", "cscg")
    }
    assert names
    assert used <= MAY_IMPORT[package] | {package}


def test_nothing_is_pickled_and_the_cli_is_not_imported_by_name():
    names = [name for folder in ("mirage", "cscg", "cli") for name in imports_of(folder)]
    assert not [name for name in names if name.startswith(("pickle", "mirage.cli"))]


def test_help_loads_neither_torch_nor_numba():
    script = """
import sys, mirage
from mirage.cli.main import COMMANDS, main
for arguments in (["--help"], *([name, "--help"] for name in COMMANDS)):
    main(arguments, standalone_mode=False)
assert all(getattr(mirage, name) for name in mirage.__all__)
sys.exit(sorted({"torch", "numba"} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_the_wheel_works_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "runs")
    )
    install = [
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--target",
        site,
        source,
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"bin", "cscg", "mirage"}
    for folder, installed in (("mirage", "mirage"), ("cli", "mirage/cli"), ("grammars", "mirage/bundled")):
        files = [path.relative_to(source / folder) for path in (source / folder).rglob("*.*")]
        assert not [path for path in files if not (site / installed / path).exists()]

    def mirage(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, "-m", "mirage.cli", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        ).stdout

    mirage("induce", "puzzle", "-o", "g.mirage")
    assert mirage("solve", "-g", "g.mirage", "pon snib") == "CLOUD CLOUD\n"
    assert list(site.rglob("annealing.*.nbi")), "the installed copy did not run"
