"""Recover the map of a 6 × 8 room from a random walk that shows only 4 colours.

python benchmarks/cscg_room.py [--seeds N] [--picture docs/images/cscg-room.png]
"""

import argparse
import sys

import networkx as nx
import numpy as np

import cscg

ROWS, COLUMNS, COLOURS = 6, 8, 4
STEPS, CLONES, ITERATIONS = 10_000, 32, 60
MOVES = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")


def step(cell, move):
    """A move into a wall stays in place."""
    row, column = cell[0] + MOVES[move][0], cell[1] + MOVES[move][1]
    return (row, column) if 0 <= row < ROWS and 0 <= column < COLUMNS else cell


def random_room(rng):
    """Each cell's colour, every colour as often as the others."""
    return rng.permutation(np.arange(ROWS * COLUMNS) % COLOURS).reshape(ROWS, COLUMNS)


def random_walk(room, steps, rng):
    moves = rng.choice(list(MOVES), steps - 1).tolist()
    cells = [(0, 0)]
    for move in moves:
        cells.append(step(cells[-1], move))
    return [int(room[cell]) for cell in cells], moves


def learn(colours, moves, seed):
    model = cscg.CSCG.random(dict.fromkeys(range(COLOURS), CLONES), MOVES, seed)
    model = cscg.learn_em(model, [colours], [moves], learn_initial=False, iterations=ITERATIONS).model
    model = cscg.learn_viterbi(model, [colours], [moves], learn_initial=False).model
    return cscg.merge_clones(model, [colours], [moves])


def explore(seed):
    """A room, the colours seen on a walk in it, and the graph learned from that walk."""
    rng = np.random.default_rng(seed)
    room = random_room(rng)
    colours, moves = random_walk(room, STEPS, rng)
    return room, colours, learn(colours, moves, seed).to_networkx([colours], [moves])


def is_map_of(graph, room):
    """Whether the graph is the room's: a node for each cell, with the right colours and moves."""
    truth = nx.MultiDiGraph()
    for cell in np.ndindex(room.shape):
        truth.add_node(cell, symbol=room[cell])
        truth.add_edges_from((cell, step(cell, move), {"action": move}) for move in MOVES)
    same_colour = nx.isomorphism.categorical_node_match("symbol", None)
    same_moves = nx.isomorphism.categorical_multiedge_match("action", None)
    return nx.is_isomorphic(graph, truth, same_colour, same_moves)


def layout(graph):
    """Positions from the graph's distances alone, turned so that `up` points up and `left` left."""
    positions = nx.kamada_kawai_layout(nx.Graph(graph))
    edges = [(i, j, MOVES[move]) for i, j, move in graph.edges(data="action") if i != j]
    drawn = np.array([positions[j] - positions[i] for i, j, _ in edges])
    named = np.array([(right, -down) for *_, (down, right) in edges])
    u, _, v = np.linalg.svd(drawn.T @ named)
    return {node: position @ u @ v for node, position in positions.items()}


def draw(room, colours, graph, path):
    from matplotlib.colors import ListedColormap
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.2), layout="constrained")
    axes = figure.subplots(1, 3)
    style = {"cmap": ListedColormap(PALETTE), "vmin": 0, "vmax": COLOURS - 1}
    for panel, cells in zip(axes, (room, np.reshape(colours[:432], (18, 24))), strict=False):
        panel.pcolormesh(cells[::-1], edgecolors="white", linewidth=0.5, **style)
    plain = nx.Graph((i, j) for i, j in graph.edges() if i != j)
    shown = [graph.nodes[node]["symbol"] for node in plain]
    nx.draw(plain, layout(graph), axes[2], node_color=shown, node_size=170, edge_color="grey", **style)
    titles = (
        "The room, which the model never sees",
        f"The first 432 of {len(colours):,} observations",
        f"The learned graph: {len(graph)} clones",
    )
    for panel, title in zip(axes, titles, strict=True):
        panel.set(title=title, aspect="equal")
        panel.set_axis_off()
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--picture", help="where to draw the first room")
    options = parser.parse_args()
    recovered = 0
    for seed in range(options.seeds):
        room, colours, graph = explore(seed)
        recovered += (exact := is_map_of(graph, room))
        print(f"room {seed}: {len(graph)} clones, {'the' if exact else 'not the'} room's graph")
        if options.picture and seed == 0:
            draw(room, colours, graph, options.picture)
    print(f"recovered {recovered} of {options.seeds}")
    return recovered >= 0.8 * options.seeds


if __name__ == "__main__":
    sys.exit(0 if main() else "a target was missed")
