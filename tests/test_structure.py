"""The import rules, light start-up, and the wheel."""

import ast
import os
import shutil
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LEAVES = {
    "mirage.collector",
    "mirage.errors",
    "mirage.files",
    "mirage.jit",
    "mirage.shapes",
    "mirage.storage",
}
RULES = LEAVES | {"mirage.values", "mirage.grammar"}
CORE = RULES | {"mirage.parsing", "mirage.trust", "mirage.commands", "mirage.interface"}
MAY_IMPORT = {
    "cscg": set(),
    "mirage.values": LEAVES,
    "mirage.grammar": RULES,
    "mirage.parsing": RULES,
    "mirage.trust": RULES | {"mirage.parsing"},
    "mirage.corpus": LEAVES,
    "mirage.induction": CORE | {"mirage.corpus", "mirage.uses", "mirage.engine", "cscg"},
    "mirage.filling": CORE | {"mirage", "mirage.corpus", "mirage.notebook", "mirage.uses"},
    "mirage.neural": CORE | {"mirage.generate"},
    "mirage.engine": CORE | {"cscg", "mirage.neural"},
    "mirage.report": CORE | {"mirage.notebook", "mirage.corpus", "mirage.induction", "mirage.engine", "cscg"},
    "mirage.baselines": CORE | {"mirage.corpus", "mirage.neural"},
    "mirage.zeroshot": CORE | {"mirage.corpus", "mirage.neural"},
}
PACKAGES = {"mirage": "mirage", "cscg": "cscg", "cli": "mirage.cli"}


def modules_of(folder):
    """The path of each module, by its name."""
    for path in sorted((ROOT / folder).rglob("*.py")):
        top, *rest = path.relative_to(ROOT).with_suffix("").parts
        yield ".".join([PACKAGES[top], *rest]).removesuffix(".__init__"), path


def imports_in(node):
    """What runs at the top level or in a function, but not what is only for type checking."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = "." * node.level + (f"{node.module}." if node.module else "")
        yield from (base + alias.name for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from () if isinstance(child, ast.expr) else imports_in(child)


@cache
def imported_by(path):
    return list(imports_in(ast.parse(path.read_text(encoding="utf-8"))))


def imports_of(folder):
    for _, path in modules_of(folder):
        yield from imported_by(path)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_import_rules(package):
    names = [name.split(".") for name in imports_of(package.replace(".", "/"))]
    used = {
        ".".join(name[: 2 if name[0] == "mirage" else 1]) for name in names if name[0] in ("mirage", "cscg")
    }
    assert names
    assert used <= MAY_IMPORT[package] | {package}


def test_what_use_names_is_read_without_induction_or_engines():
    names = imports_in(ast.parse((ROOT / "mirage" / "uses.py").read_bytes()))
    used = {".".join(name.split(".")[:2]) for name in names if name.startswith("mirage")}
    assert "mirage.corpus" in used and used <= RULES | {"mirage.corpus", "mirage.parsing"}


@pytest.mark.parametrize(
    ("folder", "others"),
    [
        ("levels", {"weights", "rewrites"}),
        ("weights", {"levels", "rewrites"}),
        ("rewrites", {"levels", "weights"}),
        ("synthesis", {"levels", "weights", "rewrites"}),
    ],
)
def test_the_methods_do_not_import_each_other(folder, others):
    names = [name.split(".") for name in imports_of(f"mirage/induction/{folder}")]
    used = {name[2] for name in names if name[:2] == ["mirage", "induction"]}
    assert folder in used and not used & (others | {"race", "lineup", "pipeline"})


def test_there_are_no_import_cycles():
    """A package's lazy `__getattr__` calls `import_module`, and so makes no edge."""
    paths = {name: path for folder in PACKAGES for name, path in modules_of(folder)}
    graph = {}
    for module, path in paths.items():
        package = module if path.name == "__init__.py" else module.rpartition(".")[0]
        names = [resolve_name(name, package) for name in imported_by(path)]
        graph[module] = {name if name in paths else name.rpartition(".")[0] for name in names} & set(paths)
    assert "mirage.grammar.reading" in graph["mirage.interface"]  # inside a function
    assert "mirage.cli.solving" in graph["mirage.cli.eval"]  # relative
    TopologicalSorter(graph).prepare()  # its CycleError names the modules


def test_nothing_is_pickled_and_the_cli_is_not_imported_by_name():
    names = [name for folder in ("mirage", "cscg", "cli") for name in imports_of(folder)]
    assert not [name for name in names if name.startswith(("pickle", "mirage.cli"))]


def test_help_loads_no_heavy_library():
    script = """
import sys, mirage
from mirage.cli.main import COMMANDS, main
for arguments in (["--help"], *([name, "--help"] for name in COMMANDS)):
    main(arguments, standalone_mode=False)
assert all(getattr(mirage, name) for name in mirage.__all__)
sys.exit(sorted({"torch", "numba", "jinja2", "graphviz"} & set(sys.modules)) or 0)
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
    assert "<h2>Schemas</h2>" in mirage("report", "-g", "g.mirage", "puzzle")
    assert list(site.rglob("annealing.*.nbi")), "the installed copy did not run"
