"""The two ends of the path: the fitted model, and a simpler one whose likelihood is known."""

from __future__ import annotations

import math

import attrs
import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.binding import bind_terms
from ergmkit.contracts import Reach
from ergmkit.enumeration import exact_loglik
from ergmkit.model import Model
from ergmkit.problem import Problem
from ergmkit.pseudolikelihood import Design
from ergmkit.work import Work


def released(problem: Problem, params: FloatArray) -> tuple[Problem, FloatArray]:
    """The problem with all coefficients free that the path moves, and their fitted values, some infinite.

    It always counts edges, so that the simple end can have the density of the data.
    """
    model = problem.model.without_quota()
    terms, fitted, observed = model.terms + model.bounds, model.columns.copy(), model.observed_columns
    fitted[model.free] = params
    if not (model.conserved or ("edges", True) in zip(model.names, model.independent, strict=True)):
        terms += bind_terms("edges", model.network, model.catalog)
        fitted, observed = np.append(fitted, 0.0), np.append(observed, model.network.n_edges)
    loose = attrs.evolve(model, terms=terms, bounds=problem.model.quota, fixed=fitted)
    walls = np.isinf(fitted) & loose.independent & (not model.conserved)
    loose = attrs.evolve(loose, fixed=np.where(walls, fitted, np.nan))
    return problem.derive(model=loose, targets=observed), fitted[~walls]


def reference(model: Model, work: Work) -> tuple[FloatArray, float]:
    """For a released model: coefficients at which the log-likelihood is known, and its value there."""
    params = np.zeros(len(model.free))
    if model.conserved:
        return params, 0.0 if is_relative(model) else -_log_size(model)
    design = Design(_independent_part(model), work)
    fit = design.fit()
    params[model.independent[model.free]] = fit.params
    return params, design.at(fit.params).loglik


def _independent_part(model: Model) -> Model:
    terms = tuple(term for term in model.terms if term.reach == Reach.PAIR)
    return attrs.evolve(model, terms=terms, fixed=model.fixed[model.independent])


def is_relative(model: Model) -> bool:
    """Whether the networks cannot be counted, so that the log-likelihood is less that of a uniform choice."""
    sides = model.conserved - {"edges"}
    network = model.network
    one_sided = len(sides) == 1 and (network.directed or network.bipartite)
    return bool(sides) and not (one_sided and model.n_observed_pairs == network.n_pairs)


def uniform_loglik(problem: Problem) -> float:
    """What a relative log-likelihood is measured from, for a space small enough to enumerate."""
    model = released(problem, np.zeros(len(problem.model.free)))[0].model
    return exact_loglik(model, np.zeros(len(model.free)), problem.work)


def _log_size(model: Model) -> float:
    """The log of the number of networks that conserve the count of ties, or the degrees of one side."""
    network, sides = model.network, model.conserved - {"edges"}
    if not sides:
        return _log_choose(model.n_observed_pairs, int(model.observed_space.contains(network.edges).sum()))
    outward, n_mode1 = "out" in sides, network.n_mode1
    partners = network.n_nodes - 1 if n_mode1 is None else network.n_nodes - n_mode1 if outward else n_mode1
    nodes_by_degree = np.bincount(np.bincount(network.edges[:, 0 if outward else 1])).tolist()
    return float(sum(nodes * _log_choose(partners, degree) for degree, nodes in enumerate(nodes_by_degree)))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
