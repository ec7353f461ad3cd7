"""The search tree. It knows no game.

A node stands for a sequence of actions from the root. Each simulation plays in another resampled state, where
other actions may be legal, so a node counts how often it was available as well as how often it was chosen
(Cowling, Powley and Whitehouse, "Information Set Monte Carlo Tree Search", 2012).
"""

import math
from typing import Annotated

import numpy as np

from spin_env.core.kernel import kernel
from spin_env.core.records import Float32, Floats, Int32, Ints, Moves, Record, Records, dtype_of
from spin_env.core.stream import Stream

ROOT = 0
MAX_DEPTH = 64
MAX_SEATS = 3


class Node(Record):
    action: Int32
    seat: Int32  # who chose that action, and whose rewards `total` adds up
    first_child: Int32  # 0 for none, since the root is nobody's child
    next_sibling: Int32
    visits: Int32
    available: Int32
    total: Float32


class Walk(Record):
    """One simulation's way down the tree, and how many nodes are in use."""

    stream: Stream
    nodes: Int32
    depth: Int32
    path: Annotated[list[int], Int32, MAX_DEPTH]
    returns: Annotated[list[float], Float32, MAX_SEATS]


def empty_tree(sims: int, action_count: int) -> tuple[Records, Records, Ints]:
    """Room for one search: its nodes, its `Walk`, and an all-zero table from action to child."""
    return np.zeros(sims + 2, dtype_of(Node)), np.zeros(1, dtype_of(Walk)), np.zeros(action_count, np.int64)


@kernel
def clear(tree: Records, walk: Walk, seed: int) -> None:
    walk.nodes, walk.stream.word = 1, seed
    tree[ROOT].first_child = tree[ROOT].visits = 0


@kernel
def begin(walk: Walk) -> None:
    walk.depth = 0
    for seat in range(MAX_SEATS):
        walk.returns[seat] = 0


@kernel
def reached(walk: Walk) -> int:
    return int(walk.path[walk.depth - 1]) if walk.depth else ROOT


@kernel
def descend(
    tree: Records,
    walk: Walk,
    children: Ints,
    seat: int,
    actions: Moves,
    priors: Floats,
    untried: float,
    exploration: float,
) -> int:
    """Step to the child with the best value plus PUCT bonus, making it if it is new, and return it.

    `untried` stands in for the value of an action that has no visits yet.
    """
    parent = tree[reached(walk)]
    child = parent.first_child
    while child:
        if tree[child].seat == seat:
            children[tree[child].action] = child
        child = tree[child].next_sibling

    best, best_score = 0, -math.inf
    for index in range(len(actions)):
        child = children[actions[index]]
        if child:
            node = tree[child]
            node.available += 1
            bonus = math.sqrt(node.available) / (1 + node.visits)
            score = (node.total + untried) / (node.visits + 1) + exploration * priors[index] * bonus
        else:
            score = untried + exploration * priors[index] * math.sqrt(parent.visits + 1)
        if score > best_score:
            best, best_score = index, score

    chosen = children[actions[best]]
    child = parent.first_child
    while child:
        children[tree[child].action] = 0
        child = tree[child].next_sibling
    if not chosen:
        chosen = walk.nodes
        walk.nodes += 1
        node = tree[chosen]
        node.action, node.seat = actions[best], seat
        node.first_child, node.next_sibling = 0, parent.first_child
        node.visits, node.available, node.total = 0, parent.visits + 1, 0
        parent.first_child = chosen
    walk.path[walk.depth] = chosen
    walk.depth += 1
    return int(chosen)


@kernel
def collect(walk: Walk, rewards: Floats, unit: float) -> None:
    for seat in range(len(rewards)):
        walk.returns[seat] += rewards[seat] / unit


@kernel
def back_up(tree: Records, walk: Walk) -> None:
    """Credit each node on the path with the return of the seat that chose it."""
    tree[ROOT].visits += 1
    for depth in range(walk.depth):
        node = tree[walk.path[depth]]
        node.visits += 1
        node.total += walk.returns[node.seat]


@kernel
def mean_return(tree: Records, node: int, seat: int) -> float:
    """What the seat has earned so far by its choices at a node."""
    total, visits, child = 0.0, 0, tree[node].first_child
    while child:
        if tree[child].seat == seat:
            total += tree[child].total
            visits += tree[child].visits
        child = tree[child].next_sibling
    return total / max(visits, 1)


@kernel
def write_visits(tree: Records, out: Floats) -> None:
    """Each root action's visits, with its mean return as a fraction that breaks ties."""
    child = tree[ROOT].first_child
    while child:
        node = tree[child]
        out[node.action] = node.visits + 0.25 * math.tanh(node.total / node.visits)
        child = node.next_sibling
