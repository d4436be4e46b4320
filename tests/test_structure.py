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

from mirage.extras import EXTRAS

ROOT = Path(__file__).parents[1]
LEAVES = {
    "mirage.collector",
    "mirage.errors",
    "mirage.extras",
    "mirage.files",
    "mirage.jit",
    "mirage.shapes",
    "mirage.shipping",
    "mirage.storage",
    "mirage.typed_values",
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
    "mirage.filling": CORE
    | {"mirage", "mirage.corpus", "mirage.induction", "mirage.notebook", "mirage.uses"},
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


def imports_in(node, for_types=False):
    """What is imported at the top level or in a function, and with `for_types` also what is only for type checking."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = "." * node.level + (f"{node.module}." if node.module else "")
        yield from (base + alias.name for alias in node.names)
    elif for_types or not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from () if isinstance(child, ast.expr) else imports_in(child, for_types)


@cache
def imported_by(path):
    """What the file imports as it runs; and that with what it imports for type checking."""
    tree = ast.parse(path.read_bytes())
    return list(imports_in(tree)), list(imports_in(tree, for_types=True))


def imports_of(folder):
    for _, path in modules_of(folder):
        yield from imported_by(path)[0]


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
    """Not even for type checking alone."""
    paths = {name: path for folder in PACKAGES for name, path in modules_of(folder)}
    graph = {}
    for module, path in paths.items():
        package = module if path.name == "__init__.py" else module.rpartition(".")[0]
        names = [resolve_name(name, package) for name in imported_by(path)[1]]
        graph[module] = {name if name in paths else name.rpartition(".")[0] for name in names} & set(paths)
    assert "mirage.grammar.reading" in graph["mirage.interface"]  # inside a function
    assert "mirage.cli.solving" in graph["mirage.cli.eval"]  # relative
    assert "mirage.engine.solver" in graph["mirage"]  # for type checking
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


def lend_compiled_kernels(folder, site):
    """Copy numba's cache of a folder to an installed copy. It holds for sources of the same size and time."""
    for path in (ROOT / folder).rglob("*.nb[ic]"):
        module = path.parents[1] / f"{path.name.partition('.')[0]}.py"
        if module.exists():
            shutil.copystat(module, site / module.relative_to(ROOT))
            (site / path.parent.relative_to(ROOT)).mkdir(exist_ok=True)
            shutil.copy(path, site / path.relative_to(ROOT))


def test_the_wheel_works_outside_the_checkout_with_no_extra(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "runs", "tests"),
    )
    install = [
        "install",
        "--quiet",
        "--no-compile",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--target",
        site,
        source,
    ]
    uncompiled = os.environ | {"NUMBA_DISABLE_JIT": "1"}  # as a wheel is under another version of numba
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, env=uncompiled)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"bin", "cscg", "mirage"}
    for folder, installed in (("mirage", "mirage"), ("cli", "mirage/cli"), ("grammars", "mirage/bundled")):
        files = [path.relative_to(source / folder) for path in (source / folder).rglob("*.*")]
        assert not [path for path in files if not (site / installed / path).exists()]

    lend_compiled_kernels("mirage/induction", site)  # they take longest; the parser's are compiled here
    (tmp_path / "people.csv").write_text("name,short\nAnn Lee,Lee\nBo Diaz,Diaz\nCy Kim,Kim\nDi Roy,\n")
    script = f"""
import shlex, sys
sys.modules.update(dict.fromkeys({sum(EXTRAS.values(), ())}))  # so that importing any of them fails
from mirage.cli.main import main
for command in sys.argv[1:]:
    assert not main(shlex.split(command), standalone_mode=False), command
"""
    commands = [
        "induce puzzle -o g.mirage",
        "fill people.csv -o filled.csv",
        "report -g g.mirage puzzle -o report.html",
        *(f"solve -g g.mirage --engine {engine} 'pon snib'" for engine in ("symbolic", "neural", "dual")),
    ]
    done = subprocess.run(
        [sys.executable, "-c", script, *commands],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith("CLOUD CLOUD\n" * 3)
    assert "Di Roy,Roy" in (tmp_path / "filled.csv").read_text(encoding="utf-8")
    assert "<h2>Schemas</h2>" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert list((site / "mirage" / "parsing").rglob("kernels.*.nbi")), "the installed copy did not run"
