"""Node attributes as a term names them: `'Grade'`, `c('Sex', 'Grade')` or `~log(wealth)`."""

from __future__ import annotations

from typing import Literal, NoReturn

import attrs
import numpy as np

from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.errors import InputError, listing
from ergmkit.formula.expressions import Vector, compute, is_text, names_in, paste
from ergmkit.formula.levels import Factor
from ergmkit.formula.syntax import Call, Constant, Formula, Name, Node, deparse
from ergmkit.limits import MAX_COVARIATE
from ergmkit.network import Attribute, Network
from ergmkit.network.cells import is_number

MOST_POWERS = 10
AttributeSpec = str | tuple[str, ...] | Formula
Mode = Literal[1, 2] | None
"""The mode of a bipartite network on which an attribute is read, or None for all nodes."""


@attrs.frozen(eq=False)
class Covariate:
    """A finite number for each node, which is 0 outside the mode that was read."""

    name: str
    values: FloatArray

    @property
    def classes(self) -> IntArray:
        """The values in the form of `BoundTerm.classes`."""
        return np.unique(self.values, return_inverse=True)[1].astype(np.int32)


@attrs.frozen(eq=False)
class Column:
    name: str
    values: Vector
    """The values of the nodes in `known`."""
    known: BoolArray
    order: tuple[object, ...] | None = None


def in_mode(network: Network, mode: Mode) -> BoolArray:
    inside = np.full(network.n_nodes, mode != 2)
    if mode is not None:
        inside[network.n_mode1 :] = mode == 2
    return inside


def read_factor(network: Network, spec: AttributeSpec, mode: Mode = None) -> Factor:
    """Several attributes are joined with dots, and sorted as text."""
    parts = [read_column(network, node, mode, as_levels=True) for _, node in _parts(spec)]
    known = np.logical_and.reduce([part.known for part in parts])
    values, order = parts[0].values, parts[0].order
    if len(parts) > 1:
        values, order = paste(*(part.values[known[part.known]] for part in parts), sep="."), None
    distinct, found = _distinct(values)
    if order is not None:
        rank = {value: place for place, value in enumerate(order)}
        ranked = np.argsort([rank.get(value, len(rank)) for value in distinct.tolist()], kind="stable")
        distinct, found = distinct[ranked], np.argsort(ranked)[found]
    codes = np.full(network.n_nodes, -1, np.int32)
    codes[known] = found
    return Factor(".".join(part.name for part in parts), distinct, codes)


def read_covariates(network: Network, spec: AttributeSpec, mode: Mode = None) -> list[Covariate]:
    """One covariate for each attribute in `spec`."""
    if isinstance(spec, Formula) and isinstance(spec.right, Call) and spec.right.name == "poly":
        return _polynomial(network, spec.right, mode)
    found = []
    for name, node in _parts(spec):
        column = read_column(network, node, mode)
        if is_text(column.values):
            _refuse_text(network, column)
        values = np.zeros(network.n_nodes)
        values[column.known] = column.values
        _refuse(network, ~np.isfinite(values), f"{column.name} is not a finite number", "")
        _refuse(
            network, abs(values) > MAX_COVARIATE, f"{column.name} is beyond {MAX_COVARIATE:g}", " Rescale it."
        )
        found.append(Covariate(name or column.name, values))
    return found


def _polynomial(network: Network, call: Call, mode: Mode) -> list[Covariate]:
    """R's `poly`: the powers, made orthonormal over the nodes unless raw=TRUE."""
    given = {key: node for key, node in call.arguments if key}
    given |= zip(("x", "degree"), (node for key, node in call.arguments if not key), strict=False)
    if "x" not in given or not set(given) <= {"x", "degree", "raw"} or len(given) < len(call.arguments):
        raise InputError(f"{call.text}: write poly(attribute, degree), with raw=TRUE for plain powers.")
    inside = in_mode(network, mode)
    x = read_covariates(network, Formula(None, given.pop("x"), ""), mode)[0].values[inside]
    options = {"degree": 1, "raw": False} | {key: compute(node, {}).tolist() for key, node in given.items()}
    if options["degree"] not in range(1, min(len(np.unique(x)), MOST_POWERS + 1)):
        raise InputError(
            f"{call.text}: the degree runs from 1 to {MOST_POWERS}, and is below the number of values."
        )
    with np.errstate(all="ignore"):
        powers = np.vander(
            x if options["raw"] else (x - x.mean()) / x.std(), int(options["degree"]) + 1, True
        )
    if not np.isfinite(powers).all():
        raise InputError(f"{call.text}: the powers overflow. Rescale the attribute.")
    if not options["raw"]:  # Applied row by row, so that equal values stay exactly equal.
        triangle = np.linalg.qr(powers, mode="r")
        powers = (powers[:, :, None] * np.linalg.inv(triangle)).sum(axis=1) * np.sign(np.diag(triangle))
    columns = np.zeros((powers.shape[1], network.n_nodes))
    columns[:, inside] = powers.T
    return [Covariate(f"{deparse(call)}.{power}", columns[power]) for power in range(1, len(columns))]


def read_column(network: Network, node: Node, mode: Mode = None, as_levels: bool = False) -> Column:
    """An expression on the nodes of a mode. Only `as_levels` may an unmatched value be missing."""
    node, title = _unwrapped(node)
    inside, known = in_mode(network, mode), in_mode(network, None)
    attributes = {name: _attribute(network, name) for name in names_in(node)}
    for name, attribute in attributes.items():
        known &= ~attribute.missing
        if not (attribute.unmatched and as_levels):
            _refuse(network, attribute.missing & inside, f"{name} is missing", _policies(name, as_levels))
    values = compute(node, {name: attribute.values[known] for name, attribute in attributes.items()})
    if values.shape not in ((), (known.sum(),)):
        raise InputError(f"{node.text} has {values.size} values, but there are {known.sum()} nodes.")
    values = (values if values.ndim else np.full(known.sum(), values))[inside[known]]
    known &= inside
    if values.dtype.kind == "f" and np.isnan(values).any():
        undefined = known.copy()
        undefined[known] = np.isnan(values)
        _refuse(network, undefined, f"{deparse(node)} is not a number", "")
    order = attributes[node.name].order if isinstance(node, Name) else None
    return Column(title, values, known, order)


def _unwrapped(node: Node) -> tuple[Node, str]:
    """The expression and its name. COLLAPSE_SMALLEST takes an attribute, and keeps its name."""
    if not (isinstance(node, Call) and node.name == "COLLAPSE_SMALLEST" and node.arguments):
        return node, deparse(node)
    inner = node.operands[0]
    while isinstance(inner, Formula) or (isinstance(inner, Call) and inner.name == "("):
        inner = inner.right if isinstance(inner, Formula) else inner.operands[0]
    if isinstance(inner, Constant) and isinstance(inner.value, str):
        inner = Name(inner.value, inner.text)
    return attrs.evolve(node, arguments=((None, inner), *node.arguments[1:])), deparse(inner)


def _parts(spec: AttributeSpec) -> list[tuple[str | None, Node]]:
    """Each attribute's expression, with the name that `cbind(name=...)` gives it."""
    if not isinstance(spec, Formula):
        return [(None, Name(name, name)) for name in ([spec] if isinstance(spec, str) else spec)]
    if spec.left is not None:
        raise InputError(f"{spec.text}: an attribute has nothing to the left of ~.")
    node = spec.right
    if isinstance(node, Call) and node.name == "cbind" and node.arguments:
        return list(node.arguments)
    return [(None, node)]


def _attribute(network: Network, name: str) -> Attribute:
    if name == "vertex.names" and name not in network.attributes:
        return Attribute(np.array(network.ids, np.dtypes.StringDType()), ~in_mode(network, None))
    return network.attribute(name)


def _distinct(values: Vector) -> tuple[Vector, IntArray]:
    """Sorted distinct values, and each value's place. Hashing text is quicker than sorting it."""
    if not is_text(values):
        return np.unique(values, return_inverse=True)
    texts = values.tolist()
    places = {text: place for place, text in enumerate(sorted(set(texts)))}
    return np.array(list(places), object), np.fromiter(map(places.__getitem__, texts), np.int32, len(texts))


def _policies(name: str, as_levels: bool) -> str:
    drop = (
        f' Fill in the values, or set missing_values = {{"{name}" = "drop"}} in [network] to drop those nodes'
    )
    others = ', "level" to give them a level of their own, or "unmatched" to put them in no level'
    return f"{drop}{others * as_levels}."


def _refuse_text(network: Network, column: Column) -> NoReturn:
    """A few words among numbers are slips, so their nodes are named."""
    cells = column.values.tolist()
    wordy = np.zeros(network.n_nodes, dtype=bool)
    wordy[column.known] = [not is_number(cell) for cell in cells]
    words = listing(dict.fromkeys([cell for cell in cells if not is_number(cell)] or cells), 4)
    if 2 * wordy.sum() <= len(cells):
        _refuse(network, wordy, f"{column.name} holds text ({words})", " This term needs numbers.")
    raise InputError(
        f"{column.name} holds text ({words}), but this term needs numbers. "
        "For categories, use a term such as nodefactor or nodematch."
    )


def _refuse(network: Network, nodes: BoolArray, fault: str, advice: str) -> None:
    if nodes.any():
        ids = [network.ids[node] for node in np.flatnonzero(nodes).tolist()]
        raise InputError(f"{fault} for {'node' if len(ids) == 1 else 'nodes'} {listing(ids)}.{advice}")
