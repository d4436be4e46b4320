"""A grammar's rules, precedence and CSCGs in Graphviz's language, each as a cluster of one graph.

The `graphviz` package only writes the text here, so Graphviz itself need not be installed.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from graphviz import Digraph, escape, nohtml

from mirage.engine import SchemaLibrary
from mirage.notebook import visible
from mirage.report.branches import format_probability
from mirage.report.canvas import BAND, FAINT, LINE
from mirage.report.pictures import KIND_COLOURS, clone_labels, evidence_edges

_LABEL = 200  # characters


def digraph(clusters: Iterable[Digraph]) -> str:
    whole = Digraph("grammar")
    whole.attr("graph", rankdir="LR", compound="true", fontname="monospace", labeljust="l", color=LINE)
    whole.attr("node", shape="box", style="rounded", fontname="monospace", height="0.35", width="0.35")
    whole.attr("edge", fontname="monospace", fontsize="11", color=FAINT)
    for cluster in clusters:
        whole.subgraph(cluster)
    return str(whole.source)


def listing_cluster(title: str, lines: Iterable[str]) -> Digraph:
    cluster = _cluster(title.lower(), title)
    cluster.node(title.lower(), nohtml("".join(f"{_label(line)}\\l" for line in lines)), shape="plaintext")
    return cluster


def precedence_cluster(library: SchemaLibrary) -> Digraph:
    """A box for each level, a grey arrow to the next, and a coloured one for each pair with evidence."""
    graph, firsts = library.precedence, []
    cluster = _cluster("precedence", "Precedence (examples for:against; ? is undecided)")
    for level, members in groupby(graph, lambda node: graph.nodes[node]["level"]):
        nodes = list(members)
        band = _cluster(f"level{level}", f"level {level + 1} {graph.nodes[nodes[0]]['associativity']}")
        band.attr(bgcolor=BAND)
        for node in nodes:
            band.node(f"schema{node}", _label(graph.nodes[node]["label"]))
        cluster.subgraph(band)
        firsts.append((band.name, f"schema{nodes[0]}"))
    for (earlier, tail), (later, head) in pairwise(firsts):
        cluster.edge(tail, head, ltail=earlier, lhead=later)
    for first, second, ordering, label, colour in evidence_edges(graph):
        style = "dashed" if ordering.undecided else "solid"
        cluster.edge(f"schema{first}", f"schema{second}", label, color=colour, fontcolor=colour, style=style)
    return cluster


def cscg_clusters(library: SchemaLibrary) -> Iterator[Digraph]:
    """In reverse, since Graphviz stacks clusters from the bottom."""
    for number, schema_graph in reversed(list(enumerate(library.distinct()))):
        graph, cluster = schema_graph.to_networkx(), _cluster(f"cscg{number}", str(schema_graph.schema))
        for state, label in clone_labels(graph).items():
            colour = KIND_COLOURS[graph.nodes[state]["kind"]]
            cluster.node(f"clone{number}_{state}", _label(label), color=colour, fontcolor=colour)
        edges = [(f"clone{number}_{a}", b, graph.edges[a, b]["probability"]) for a, b in graph.edges]
        if len(schema_graph.routes) > 1:
            cluster.node(f"start{number}", shape="point", height="0.1", width="0.1")
            edges += [(f"start{number}", s, p) for s in graph if (p := graph.nodes[s]["initial"])]
        for source, target, probability in edges:
            cluster.edge(source, f"clone{number}_{target}", format_probability(probability) or None)
        yield cluster


def _cluster(name: str, title: str) -> Digraph:
    cluster = Digraph(f"cluster_{name}")
    cluster.attr(label=_label(title))
    return cluster


def _label(text: str) -> object:
    """Graphviz reads HTML entities in any label, beside the backslashes and brackets that `escape` deals with."""
    return escape(visible(text, _LABEL).replace("&", "&amp;"))
