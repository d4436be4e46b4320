"""A grammar's rules, precedence and CSCGs in Graphviz's language, each as a cluster of one graph."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from mirage.engine import SchemaLibrary
from mirage.notebook import visible
from mirage.report.canvas import BAND, FAINT, LINE
from mirage.report.pictures import KIND_COLOURS, clone_labels, evidence_edges

_LABEL = 200  # characters


def digraph(clusters: Iterable[str]) -> str:
    defaults = (
        f'graph [rankdir=LR, compound=true, fontname=monospace, labeljust=l, color="{LINE}"]',
        "node [shape=box, style=rounded, fontname=monospace, height=0.35, width=0.35]",
        f'edge [fontname=monospace, fontsize=11, color="{FAINT}"]',
    )
    return "digraph grammar {\n" + _indented([*defaults, *clusters]) + "}\n"


def rules_cluster(lines: Iterable[str]) -> str:
    label = " +\n  ".join(f'"{_escaped(line)}\\l"' for line in lines) or '""'
    return _cluster("rules", "Rules", [f"rules [shape=plaintext, label={label}]"])


def precedence_cluster(library: SchemaLibrary) -> str:
    """A box for each level, a grey arrow to the next, and a coloured one for each pair with evidence."""
    graph, lines, firsts = library.precedence, [], []
    for level, members in groupby(graph, lambda node: graph.nodes[node]["level"]):
        nodes = list(members)
        title = f"level {level + 1} {graph.nodes[nodes[0]]['associativity']}"
        boxes = [f"schema{node} [label={_quoted(graph.nodes[node]['label'])}]" for node in nodes]
        lines.append(_cluster(f"level{level}", title, [f'bgcolor="{BAND}"', *boxes]))
        firsts.append((level, nodes[0]))
    for (earlier, tail), (later, head) in pairwise(firsts):
        lines.append(
            f"schema{tail} -> schema{head} [ltail=cluster_level{earlier}, lhead=cluster_level{later}]"
        )
    for first, second, ordering, label, colour in evidence_edges(graph):
        style = "dashed" if ordering.undecided else "solid"
        looks = f'label="{label}", color="{colour}", fontcolor="{colour}", style={style}'
        lines.append(f"schema{first} -> schema{second} [{looks}]")
    return _cluster("precedence", "Precedence (examples for:against; ? is undecided)", lines)


def cscg_clusters(library: SchemaLibrary) -> Iterator[str]:
    """In reverse, since Graphviz stacks clusters from the bottom."""
    for number, schema in reversed(list(enumerate(library))):
        graph, lines = library[schema].to_networkx(), []
        for state, label in clone_labels(graph).items():
            colour = KIND_COLOURS[graph.nodes[state]["kind"]]
            looks = f'label={_quoted(label)}, color="{colour}", fontcolor="{colour}"'
            lines.append(f"clone{number}_{state} [{looks}]")
        lines += [f"clone{number}_{source} -> clone{number}_{target}" for source, target in graph.edges]
        yield _cluster(f"cscg{number}", str(schema), lines)


def _cluster(name: str, title: str, lines: Iterable[str]) -> str:
    return f"subgraph cluster_{name} {{\n" + _indented([f"label={_quoted(title)}", *lines]) + "}"


def _indented(blocks: Iterable[str]) -> str:
    return "".join(f"  {line}\n" for block in blocks for line in block.split("\n"))


def _quoted(text: str) -> str:
    return f'"{_escaped(text)}"'


def _escaped(text: str) -> str:
    """Graphviz reads both backslash escapes and HTML entities in a label."""
    return visible(text, _LABEL).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
