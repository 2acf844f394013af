"""The best single-root dependency tree, crossing arcs allowed (Chu-Liu-Edmonds).

Arc scores are `[dependent, head]`: row `i` is word `i + 1`, and column 0 is the root.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True, nogil=True)
def best_tree(scores: NDArray[np.float32]) -> NDArray[np.int64]:
    """The head of each word, in O(n²).

    Cycles are contracted until one node is left, ignoring the root. Only that last node takes an
    arc from the root, so the tree has exactly one (Gabow and Tarjan, 1984).
    """
    n = scores.shape[0]
    # A contracted node has a row of its own: the best score from each word as head, and the member that it enters.
    # Few of these rows are ever written, and the others take no memory.
    merged, members = np.empty((n // 2 + 1, n + 1)), np.empty((n // 2 + 1, n + 1), np.int32)
    free_rows = np.arange(n // 2, -1, -1)
    row_of = np.full(2 * n, -1)
    outermost = np.arange(n)  # the node of the contraction forest that holds each word
    parent = np.full(2 * n, -1)
    entering = np.zeros(2 * n, np.int64)  # as dependent * (n + 1) + head
    chosen = np.zeros(2 * n)
    path = np.zeros(n, np.int64)
    place = np.full(2 * n, -1)
    place[0] = 0
    depth, nodes, left, free = 1, n, n, len(free_rows)
    while left > 1:
        node, best, weight = path[depth - 1], -1, -np.inf
        row = row_of[node]
        for head in range(n):
            value = scores[node, head + 1] if row < 0 else merged[row, head + 1]
            if (value > weight or best < 0) and outermost[head] != node:
                best, weight = head, value
        dependent = node if row < 0 else members[row, best + 1]
        entering[node], chosen[node] = dependent * (n + 1) + best + 1, weight
        source = outermost[best]
        if place[source] < 0:
            place[source], path[depth] = depth, source
            depth += 1
            continue
        free -= 1
        row_of[nodes] = new = free_rows[free]
        for member in path[place[source] : depth]:
            row, parent[member] = row_of[member], nodes
            for column in range(n + 1):
                value = scores[member, column] if row < 0 else merged[row, column]
                value -= chosen[member]
                if member == source or value > merged[new, column]:
                    merged[new, column] = value
                    members[new, column] = member if row < 0 else members[row, column]
            if row >= 0:
                free_rows[free] = row
                free += 1
        for word in range(n):
            if parent[outermost[word]] == nodes:
                outermost[word] = nodes
        left, depth = left - (depth - place[source] - 1), place[source] + 1
        place[nodes], path[depth - 1] = depth - 1, nodes
        nodes += 1
    entering[nodes - 1] = members[row_of[nodes - 1], 0] * (n + 1) if n > 1 else 0

    heads = np.zeros(n, np.int64)
    settled = np.zeros(nodes, np.bool_)
    for top in range(nodes - 1, -1, -1):
        if not settled[top]:
            inner, head = divmod(entering[top], n + 1)
            heads[inner] = head
            while inner != top:  # this arc replaces those of the nodes it enters on its way down
                settled[inner] = True
                inner = parent[inner]
    return heads
