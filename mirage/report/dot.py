"""A grammar's rules, precedence and CSCGs in Graphviz's language, each as a cluster of one graph."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from mirage.engine import SchemaLibrary
from mirage.notebook import visible
from mirage.report.branches import format_probability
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


def listing_cluster(title: str, lines: Iterable[str]) -> str:
    label = " +\n  ".join(f'"{_escaped(line)}\\l"' for line in lines) or '""'
    return _cluster(title.lower(), title, [f"{title.lower()} [shape=plaintext, label={label}]"])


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
    for number, schema_graph in reversed(list(enumerate(library.distinct()))):
        graph, lines = schema_graph.to_networkx(), []
        for state, label in clone_labels(graph).items():
            colour = KIND_COLOURS[graph.nodes[state]["kind"]]
            looks = f'label={_quoted(label)}, color="{colour}", fontcolor="{colour}"'
            lines.append(f"clone{number}_{state} [{looks}]")
        edges = [(f"clone{number}_{a}", b, graph.edges[a, b]["probability"]) for a, b in graph.edges]
        if len(schema_graph.routes) > 1:
            lines.append(f"start{number} [shape=point, height=0.1, width=0.1]")
            edges += [(f"start{number}", s, p) for s in graph if (p := graph.nodes[s]["initial"])]
        for source, target, probability in edges:
            chance = format_probability(probability)
            lines.append(f"{source} -> clone{number}_{target}" + f' [label="{chance}"]' * bool(chance))
        yield _cluster(f"cscg{number}", str(schema_graph.schema), lines)


def _cluster(name: str, title: str, lines: Iterable[str]) -> str:
    return f"subgraph cluster_{name} {{\n" + _indented([f"label={_quoted(title)}", *lines]) + "}"


def _indented(blocks: Iterable[str]) -> str:
    return "".join(f"  {line}\n" for block in blocks for line in block.split("\n"))


def _quoted(text: str) -> str:
    return f'"{_escaped(text)}"'


def _escaped(text: str) -> str:
    """Graphviz reads both backslash escapes and HTML entities in a label."""
    return visible(text, _LABEL).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
