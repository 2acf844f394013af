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
    weight = scores.astype(np.float64)
    # The original arc behind each entry, as dependent * (n + 1) + head.
    arc = np.arange(n * (n + 1)).reshape(n, n + 1)
    node = np.arange(n)  # the node of the contraction forest that each row stands for
    alive = np.ones(n, np.bool_)
    parent = np.full(2 * n, -1)
    entering = np.zeros(2 * n, np.int64)
    chosen = np.zeros(n)
    path = np.zeros(n, np.int64)
    place = np.full(n, -1)
    place[0] = 0
    depth, nodes, left = 1, n, n
    while left > 1:
        row = path[depth - 1]
        best = -1
        for head in range(n):
            if alive[head] and head != row and (best < 0 or weight[row, head + 1] > weight[row, best + 1]):
                best = head
        entering[node[row]] = arc[row, best + 1]
        chosen[row] = weight[row, best + 1]
        if place[best] < 0:
            place[best], path[depth] = depth, best
            depth += 1
            continue
        for column in range(n + 1):
            weight[best, column] -= chosen[best]
        for member in path[place[best] + 1 : depth]:
            alive[member] = False
            parent[node[member]] = nodes
            left -= 1
            for column in range(n + 1):
                if weight[member, column] - chosen[member] > weight[best, column]:
                    weight[best, column] = weight[member, column] - chosen[member]
                    arc[best, column] = arc[member, column]
            for other in range(n):
                if weight[other, member + 1] > weight[other, best + 1]:
                    weight[other, best + 1] = weight[other, member + 1]
                    arc[other, best + 1] = arc[other, member + 1]
        parent[node[best]] = nodes
        node[best] = nodes
        nodes += 1
        depth = place[best] + 1
    entering[nodes - 1] = arc[0, 0]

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
