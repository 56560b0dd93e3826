"""The five brokerage roles of Gould and Fernandez (1989), as a term in plain Python."""

import numpy as np

import ergmkit as ek
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.contracts import Term

ROLES = ("coordinator", "consultant", "representative", "gatekeeper", "liaison")


def role(sender: int, broker: int, receiver: int) -> int:
    """The place in ROLES, from the groups of the three nodes."""
    if sender == receiver:
        return 0 if broker == sender else 1
    return 2 if broker == sender else 3 if broker == receiver else 4


def direct_count(ties: IntArray, attr: IntArray) -> IntArray:
    paths = np.argwhere(ties[:, :, None] * ties[None] * (1 - ties - np.eye(len(ties)))[:, None])
    return np.bincount([role(*attr[path]) for path in paths], minlength=len(ROLES))


@ek.term(
    names=ROLES, networks="directed", count=direct_count, lower=0, exchangeable=True, closes="transitive"
)
def brokerage(graph: ek.GraphView, i: int, j: int, attr: ek.NodeLevels) -> FloatArray:
    """Two-paths a -> b -> c without the tie a -> c, by the role that the groups in `attr` give to b.

    A coordinator shares the group of both others, a representative that of a and a gatekeeper that of c. A
    consultant joins two nodes of one other group, and a liaison two nodes of different other groups.
    """
    change = np.zeros(len(ROLES))
    for k in graph.out_neighbours(j):
        if k != i and not graph.has_tie(i, k):
            change[role(attr[i], attr[j], attr[k])] += 1
    for k in graph.in_neighbours(i):
        if k != j and not graph.has_tie(k, j):
            change[role(attr[k], attr[i], attr[j])] += 1
    for k in graph.partners(i, j):
        change[role(attr[i], attr[k], attr[j])] -= 1
    return change


@ek.hookimpl
def ergmkit_terms() -> dict[str, type[Term]]:
    return {"brokerage": brokerage}
