"""Counts of triads by their type."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import ClassVar

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.binding import Context
from ergmkit.contracts import BoundTerm, Closure, Reach
from ergmkit.errors import InputError
from ergmkit.formula import Levels, select
from ergmkit.terms.base import BuiltIn
from ergmkit.terms.kernels import paths
from ergmkit.terms.weights import Table

# The types of Davis and Leinhardt (1972), each with the ties of one example on the nodes a, b and c.
TRIADS = {
    "003": "",
    "012": "ab",
    "102": "ab ba",
    "021D": "ba bc",
    "021U": "ab cb",
    "021C": "ab bc",
    "111D": "ab ba cb",
    "111U": "ab ba bc",
    "030T": "ab cb ac",
    "030C": "ab bc ca",
    "201": "ab ba bc cb",
    "120D": "ba bc ac ca",
    "120U": "ab cb ac ca",
    "120C": "ab bc ac ca",
    "210": "ab bc cb ac ca",
    "300": "ab ba bc cb ac ca",
}
UNDIRECTED_TRIADS = {"0": "003", "1": "102", "2": "201", "3": "300"}
BITS = {"bc": 1, "cb": 2, "ac": 4, "ca": 8, "ba": 16, "ab": 32}
"""A triad as a number. The low five bits are a row of `paths.Triads` for the tie a -> b."""


@functools.cache
def _types() -> FloatArray:
    """For each of the 64 triads, a row that marks its type."""
    marks = np.zeros((64, len(TRIADS)))
    for column, ties in enumerate(TRIADS.values()):
        for order in itertools.permutations("abc"):
            renamed = ties.translate(str.maketrans("abc", "".join(order)))
            marks[sum(BITS[tie] for tie in renamed.split()), column] = 1
    return marks


def triad_sums(context: Context, names: Sequence[str], groups: Sequence[Sequence[str]]) -> BoundTerm:
    """A statistic for each group of directed types. An undirected tie counts as a mutual pair."""
    directed, triples = context.network.directed, float(math.comb(context.network.n_nodes, 3))
    counted = _types() @ np.array([[kind in group for group in groups] for kind in TRIADS])
    changes = counted[32:] - counted[:32] if directed else counted[48:] - counted[:16]
    by_relations = changes.reshape(-1, 4, 4, len(names))
    only_closed = not (by_relations[:, 0].any() or by_relations[:, :, 0].any())
    kinds = {kind for group in groups for kind in group}
    closes: dict[Closure, bool] = {
        "transitive": bool(kinds & {"030T", "120D", "120U", "120C", "210", "300"}) and context.kind != "B",
        "cyclic": bool(kinds & {"030C", "120C"}) and directed,
        "mutual": directed and any(not kind.startswith("0") for kind in kinds),
    }
    return BoundTerm(
        names,
        functools.partial(paths.Triads, Table.of(changes), only_closed, directed and not changes[:16].any()),
        empty=counted[0] * triples,
        # A directed triad with one lone end also turns on how many of an end's ties are mutual.
        reach=Reach.PARTNERS if only_closed else Reach.NETWORK if directed else Reach.DEGREES,
        classes=context.one_class,
        lower=0.0,
        upper=triples,
        closes=frozenset(kind for kind, wanted in closes.items() if wanted),
        replacement="gwesp(0.5, fixed=TRUE)" * closes["transitive"],
    )


@attrs.frozen
class TriadCensus(BuiltIn):
    """Triads of each type but the empty one.

    The directed types, numbered from 0, are 003, 012, 102, 021D, 021U, 021C, 111D, 111U, 030T, 030C, 201,
    120D, 120U, 120C, 210 and 300. An undirected type is its number of ties.

    A positive coefficient means that the type is favoured over those left out.
    """

    name = "triadcensus"
    levels: Levels = attrs.field(default=None, metadata={"help": "The types, by name or by number from 0."})

    def declare(self, context: Context) -> BoundTerm:
        labels = list(TRIADS if context.network.directed else UNDIRECTED_TRIADS)
        choice = -1 if self.levels is None else self.levels
        items = self.levels if isinstance(self.levels, tuple) else (self.levels,)
        if all(type(item) in (int, float) for item in items):
            if any(item not in range(len(labels)) for item in items):
                raise InputError(
                    f"types are numbered from 0 to {len(labels) - 1}. "
                    f"Write a name in quotes, as in '{labels[-1]}'."
                )
            choice = tuple(item + 1 for item in items)
        chosen = [labels[place] for place in select(labels, choice, "The census", noun="type")]
        groups = [[UNDIRECTED_TRIADS.get(kind, kind)] for kind in chosen]
        return triad_sums(context, [f"triadcensus.{kind}" for kind in chosen], groups)


@attrs.frozen
class Balance(BuiltIn):
    """Balanced triads: the types 102 and 300 or, if undirected, those with one tie or three.

    A positive coefficient means that nodes fall into cliques with few ties between them.
    """

    name = "balance"
    kinds: ClassVar[tuple[str, ...]] = ("102", "300")

    def declare(self, context: Context) -> BoundTerm:
        return triad_sums(context, [self.name], [self.kinds])


class Transitive(Balance):
    """Triads of the types 030T, 120D, 120U and 300. For transitive triples, use `ttriple`.

    A positive coefficient means transitive closure.
    """

    name = "transitive"
    networks = "D"
    kinds = ("030T", "120D", "120U", "300")


class Intransitive(Balance):
    """Triads of the types 021C, 030C, 111D, 111U and 201.

    A positive coefficient means that two-paths stay open, so transitive closure shows as a negative one.
    """

    name = "intransitive"
    networks = "D"
    kinds = ("021C", "030C", "111D", "111U", "201")


class Simmelian(Balance):
    """Triads whose three pairs are all mutual: the type 300.

    A positive coefficient means that mutual ties form cliques.
    """

    name = "simmelian"
    networks = "D"
    kinds = ("300",)


class NearSimmelian(Balance):
    """Triads that lack just one of their six ties: the type 210.

    A positive coefficient means that cliques stay one tie short.
    """

    name = "nearsimmelian"
    networks = "D"
    kinds = ("210",)
