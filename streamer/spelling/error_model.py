"""The error model says how unlikely it is that someone who means one word types another.

It is an edit distance with transpositions, in which each edit's cost depends on the letters around it. The costs are
one array of bytes, indexed by a table below and three letters.
"""

import numpy as np

from streamer.compiled.kernels import as_int, step
from streamer.spelling.lexicon import MAX_LETTERS
from streamer.text.word_table import NAT

REPLACE = 0
"""[letter before, meant, typed]"""
OMIT = 1
"""[letter before, meant, letter after]"""
INSERT = 2
"""[letter before, typed, letter after]"""
SWAP = 3
"""[letter before, first meant, second meant]"""
LETTER = 4
"""[two letters, the next]: not an edit, but the cost of that letter in a name or a rare word."""
TABLES = 5

GRID_SHAPE = (MAX_LETTERS + 1, MAX_LETTERS + 1)
_EDIT_BITS = 6


@step
def _one_edit(cost: int) -> int:
    """Pack one edit's cost. Sums of these keep the cost in their high bits and the number of edits in the low ones."""
    return (as_int(cost) << _EDIT_BITS) + 1


@step
def edit_cost(costs: np.ndarray, meant: np.ndarray, typed: np.ndarray, grid: np.ndarray) -> tuple[int, int]:
    """Return the cost and number of the likeliest edits between two spellings, outside their common start and end."""
    rows, columns, same = len(meant) - 2, len(typed) - 2, 0
    while same < rows and same < columns and meant[same + 1] == typed[same + 1]:
        same += 1
    while rows > same and columns > same and meant[rows] == typed[columns]:
        rows, columns = rows - 1, columns - 1
    grid[same, same] = 0
    for j in range(same + 1, columns + 1):
        grid[same, j] = grid[same, j - 1] + _one_edit(costs[INSERT, meant[same], typed[j], meant[same + 1]])
    for i in range(same + 1, rows + 1):
        before, letter, after = meant[i - 1], meant[i], meant[i + 1]
        omit = _one_edit(costs[OMIT, before, letter, after])
        best = grid[i - 1, same] + omit
        grid[i, same] = best
        for j in range(same + 1, columns + 1):
            replace = 0 if letter == typed[j] else _one_edit(costs[REPLACE, before, letter, typed[j]])
            best = min(best + _one_edit(costs[INSERT, letter, typed[j], after]), grid[i - 1, j] + omit)
            best = min(best, grid[i - 1, j - 1] + replace)
            if letter == typed[j - 1] and before == typed[j] and i > same + 1 and j > same + 1:
                best = min(best, grid[i - 2, j - 2] + _one_edit(costs[SWAP, meant[i - 2], before, letter]))
            grid[i, j] = best
    return grid[rows, columns] >> _EDIT_BITS, grid[rows, columns] & ((1 << _EDIT_BITS) - 1)


@step
def letter_cost(costs: np.ndarray, typed: np.ndarray) -> tuple[float, float]:
    """Return the cost in nats of a spelling under a letter trigram model of rare words, and of its dearest letter."""
    total = highest = as_int(costs[LETTER, 0, 0, typed[1]])
    for at in range(2, len(typed)):
        cost = as_int(costs[LETTER, typed[at - 2], typed[at - 1], typed[at]])
        total, highest = total + cost, max(highest, cost)
    return total / NAT, highest / NAT
