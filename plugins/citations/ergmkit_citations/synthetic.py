"""An invented citation network with the size and the columns of the Supreme Court's."""

from typing import Any

import numpy as np

from ergmkit import InputError, Network
from ergmkit.arrays import FloatArray, IntArray
from ergmkit.network.network import tidy_pairs
from ergmkit_citations.snapshot import complete, snapshot

FIRST, LAST = 1937, 2015
FEWEST_CASES, MOST_CASES = 800, 1_000_000
ISSUE_AREAS = 12
CASES_CONSIDERED = 42
"""On average. One is cited with a chance that grows with its appeal, a shared issue and a shared writer."""
MEAN_AGE = 12
COPYING = 0.045
"""The chance of also citing what a cited case cites."""
RETURNING = 0.08
"""The chance that a citation within a term is returned."""


def synthetic_citations(cases: int = 10_020, term: int = LAST, seed: int = 1) -> Network:
    """Each case cites recent cases, more often on its own issue, and copies some of their citations."""
    if not FEWEST_CASES <= cases <= MOST_CASES:
        raise InputError(f"cases must lie from {FEWEST_CASES} to {MOST_CASES:,}, not {cases:,}.")
    rng = np.random.default_rng(seed)
    terms = FIRST + np.arange(cases) * (LAST - FIRST + 1) // cases
    columns: dict[str, Any] = {
        "term": terms,
        "issue_area": rng.integers(ISSUE_AREAS, size=cases),
        "opinion_writer": (terms - FIRST) // 3 + rng.integers(9, size=cases),
        "majority_votes": rng.integers(5, 10, size=cases),
        "mq_median": rng.normal(0.2, 0.8, cases).round(3),
        "mq_range": rng.uniform(1, 8, cases).round(3),
    }
    appeal, edges = rng.lognormal(-2, 0.8, cases), np.empty((0, 2), np.int32)
    for year in range(FIRST, LAST + 1):
        found = _found(np.flatnonzero(terms == year), appeal, columns, rng)
        returned = found[(terms[found[:, 1]] == year) & (rng.random(len(found)) < RETURNING), ::-1]
        edges = np.vstack([edges, tidy_pairs(np.vstack([found, returned, _copied(found, edges, rng)]), True)])
    overruled = rng.integers(cases, size=cases // 80)
    overrulings = np.column_stack([rng.integers(overruled, cases), overruled])
    network = Network(
        [str(case + 1) for case in range(cases)],
        edges,
        directed=True,
        attributes={name: complete(values) for name, values in columns.items()},
        notes=(f"Synthetic data, from the seed {seed}.",),
    )
    return snapshot(network, overrulings, FIRST, term)


def _found(
    new: IntArray, appeal: FloatArray, columns: dict[str, IntArray], rng: np.random.Generator
) -> IntArray:
    """The citations that the new cases come upon by themselves."""
    citing = np.repeat(new, rng.negative_binomial(4, 4 / (4 + CASES_CONSIDERED), len(new)))
    ages = rng.exponential(MEAN_AGE * len(new), len(citing)).astype(int)
    pairs = np.column_stack([citing, new[-1] - ages])
    pairs = pairs[(pairs[:, 1] >= 0) & (pairs[:, 0] != pairs[:, 1])]
    issue, writer = (np.equal(*columns[name][pairs.T]) for name in ("issue_area", "opinion_writer"))
    chances = appeal[pairs[:, 1]] * (1 + 2.5 * issue) * (1 + 0.5 * writer)
    return np.asarray(pairs[rng.random(len(pairs)) < chances])


def _copied(found: IntArray, earlier: IntArray, rng: np.random.Generator) -> IntArray:
    """Some of what the cited cases cite. `earlier` is sorted."""
    starts, ends = np.searchsorted(earlier[:, 0], [found[:, 1], found[:, 1] + 1])
    which = np.repeat(np.arange(len(found)), rng.binomial(ends - starts, COPYING))
    return np.column_stack([found[which, 0], earlier[rng.integers(starts[which], ends[which]), 1]])
