"""What the checks tell the user."""

from __future__ import annotations

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.errors import listing
from ergmkit.model import Model

FIRTH = 'Use estimator = "firth", whose estimate is always finite, or drop or merge terms.'


def combination(model: Model, weights: FloatArray) -> str:
    """Such as "nodematch.g - 2 * edges", for a weight on each name. Positive weights come first."""
    columns = sorted(np.flatnonzero(weights), key=lambda column: bool(weights[column] < 0))
    parts = []
    for column in columns[:12]:
        size = f"{abs(weights[column]):.4g}"
        factor = "" if size == "1" else f"{size} * "
        parts.append(f"{'-' if weights[column] < 0 else '+'} {factor}{model.names[column]}")
    rest = f" ... ({len(columns) - 12:,} more)" if len(columns) > 12 else ""
    return " ".join(parts).removeprefix("+ ") + rest


def sources(model: Model, weights: FloatArray) -> str:
    return listing(dict.fromkeys(model.owners[column].source for column in np.flatnonzero(weights)))


def networks(model: Model) -> str:
    """The sample space, in words."""
    limits = [f"the constraints {model.constraints}"] if model.constraints else []
    limits += ["the offsets"] * any(
        t.offset and np.isinf(c) for t, c in zip(model.owners, model.fixed, strict=True)
    )
    allowed = f" allowed by {' and '.join(limits)}" if limits else ""
    return f"every network{allowed}" + (", on the observed pairs" if model.given_observed else "")


def constant(model: Model, weights: FloatArray) -> str:
    names = [model.names[column] for column in np.flatnonzero(weights)]
    verb, its = ("has", "its coefficient") if len(names) == 1 else ("each have", "their coefficients")
    return (
        f"{listing(names)} {verb} the same value in {networks(model)}, so {its} cannot be estimated. "
        f"Drop {sources(model, weights)} from the formula."
    )


def collinear(model: Model, relations: list[FloatArray]) -> str:
    first, others = relations[0], len(relations) - 1
    if len({model.names[column] for column in np.flatnonzero(first)}) == 1 < np.count_nonzero(first):
        return f"{sources(model, first)} gives the same statistic twice, so the two are collinear. Drop one."
    more = f" There are {others:,} more such relations." if others > 1 else " There is one more." * others
    return (
        f"the terms {sources(model, first)} are collinear: {combination(model, first)} has the same value in "
        f"{networks(model)}, so their coefficients cannot be told apart.{more} "
        "Drop one of these terms, or leave out a level with levels=."
    )


def collinear_in_the_limit(model: Model, relation: FloatArray, pins: FloatArray) -> str:
    return (
        f"No finite estimate exists. {extremes(model, pins)} Among the networks that remain, "
        f"{combination(model, relation)} does not vary, so the coefficients of {sources(model, relation)} "
        f"cannot be told apart. {FIRTH}"
    )


def extreme_in_the_limit(model: Model, signs: FloatArray, pins: FloatArray) -> str:
    return (
        f"No finite estimate exists. {extremes(model, pins)} Among the networks that remain, the observed "
        f"one is also extreme in {sources(model, signs)}, so the coefficients run off together. {FIRTH}"
    )


def separated(model: Model, normal: FloatArray, proved: bool, targets: bool) -> str:
    normal = normal / np.abs(normal[np.flatnonzero(normal)[-1]])
    word, normal = ("smaller", -normal) if (normal <= 0).all() else ("larger", normal)
    none = "no network has" if proved else "a search found no network with"
    if targets:
        return (
            f"No finite estimate exists: {none} a {word} value of {combination(model, normal)} than the "
            f"targets have, so they lie at or past the edge of what {sources(model, normal)} can reach "
            "together. Move the targets inwards."
        )
    return (
        f"No finite estimate exists: {none} a {word} value of {combination(model, normal)} than the observed "
        f"one, so the likelihood keeps rising as the coefficients of {sources(model, normal)} run off "
        f"together. {FIRTH}"
    )


def extremes(model: Model, pins: FloatArray) -> str:
    """`pins` is infinite for each statistic at its boundary."""
    sentences = []
    for value, end in ((-np.inf, "smallest"), (np.inf, "largest")):
        names = [model.names[column] for column in np.flatnonzero(pins == value)]
        if len(names) == 1:
            sentences.append(f"{names[0]} is at its {end} possible value, so its coefficient is {value}.")
        elif names:
            sentences.append(
                f"{listing(names)} are at their {end} possible values, so their coefficients are {value}."
            )
    return " ".join(sentences)


def undefined(names: list[str]) -> str:
    its = "its coefficient is" if len(names) == 1 else "their coefficients are"
    return f"The data say nothing about {listing(names)}, so {its} undefined." if names else ""
