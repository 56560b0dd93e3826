"""A citation network as it stood at the end of one term."""

import attrs
import numpy as np
from numpy.typing import ArrayLike

from ergmkit import InputError, Network
from ergmkit.arrays import IntArray
from ergmkit.network import Attribute


def complete(values: ArrayLike) -> Attribute:
    column = np.asarray(values)
    return Attribute(column, np.zeros(len(column), bool))


def snapshot(cases: Network, overrulings: IntArray, first: int, term: int) -> Network:
    """The cases of the terms from `first` to `term`, with three more columns.

    `current` is 1 in the last term. `outdegree` counts the citations that a case makes, and is 0 in the last
    term, whose citations the model is about. `overruled` counts the times it had been overruled by the end.
    """
    terms = cases.attribute("term").values
    if not terms.min() <= first <= term <= terms.max():
        raise InputError(
            f"term and first must lie from {terms.min()} to {terms.max()}, with first no later than term. "
            f"They are {term} and {first}."
        )
    kept = np.flatnonzero((terms >= first) & (terms <= term))
    network, current = cases.induced(kept), terms[kept] == term
    overruled = overrulings[terms[overrulings[:, 0]] <= term, 1]
    derived = {
        "current": complete(current.astype(np.int64)),
        "outdegree": complete(np.bincount(network.edges[:, 0], minlength=len(kept)) * ~current),
        "overruled": complete(np.bincount(overruled, minlength=cases.n_nodes)[kept]),
    }
    note = f"Terms {first} to {term}, with {current.sum():,} cases in the last."
    return attrs.evolve(network, attributes={**network.attributes, **derived}, notes=(*cases.notes, note))
