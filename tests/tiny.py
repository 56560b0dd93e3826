"""Small networks, and what enumeration says about the existence of their estimates."""

import numpy as np
from scipy.optimize import linprog
from small_models import model_of

import ergmkit as ek
from ergmkit.estimation import check_model
from ergmkit.network.network import Attribute, Network, tidy_pairs
from ergmkit.problem import Problem
from ergmkit.proposals import Auto as AutoProposal
from ergmkit.starts import Auto

PATH = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)]


def network(n, edges, directed=False, missing=(), n_mode1=None, **columns):
    attributes = {
        key: Attribute(np.array(list(values)), np.zeros(n, bool)) for key, values in columns.items()
    }
    ids = [f"v{node}" for node in range(n)]
    return Network(
        ids, tidy_pairs(edges, directed), directed, n_mode1, attributes, missing=tidy_pairs(missing, directed)
    )


def problem(net, formula, seed=1, constraints=None, offset_coef=None, **others):
    model = model_of(net, formula, constraints=constraints, offset_coef=offset_coef)
    return Problem(model, Auto(), AutoProposal(), seed=seed, **others)


def check(net, formula, **others):
    return check_model(problem(net, formula, **others))


def fit(net, formula, seed=1, **others):
    """A fit of any status."""
    try:
        return ek.fit(net, formula, seed=seed, progress=False, **others)
    except ek.FitError as error:
        return error.fit


def every_network(model):
    """Whether each free pair is tied, and the statistics, for all networks in Gray-code order."""
    pairs = model.space.pairs().astype(np.int32)
    state = model.state(pairs[:0])
    rows = [state.statistics]
    for index in range(1, 1 << len(pairs)):
        bit = (index & -index).bit_length() - 1
        state.toggle_pairs(pairs[bit : bit + 1])
        rows.append(state.statistics)
    codes = np.arange(len(rows))
    return ((codes ^ codes >> 1)[:, None] >> np.arange(len(pairs)) & 1).astype(bool), np.array(rows).round(9)


def true_verdict(statistics, observed):
    """The status, and the infinite coefficients (NaN if undefined), from the statistics of all networks."""
    gaps = np.unique(statistics, axis=0) - observed
    gaps[np.abs(gaps) < 1e-7] = 0
    pins = np.zeros(len(observed))
    while True:
        falls, rises = (gaps < 0).any(0), (gaps > 0).any(0)
        pins[(pins == 0) & ~falls & ~rises] = np.nan
        extreme = falls != rises
        if not extreme.any():
            break
        pins[extreme] = np.where(falls, np.inf, -np.inf)[extreme]
        gaps = gaps[(gaps[:, extreme] == 0).all(1)]
    rest = gaps[:, pins == 0]
    if rest.size:
        rises = linprog(rest.sum(0), rest, np.zeros(len(rest)), bounds=(-1, 1)).fun < -1e-6
        if rises or np.linalg.matrix_rank(rest, 1e-6) < rest.shape[1]:
            return "no-estimate", pins
    return "boundary" if pins.any() else "converged", pins
