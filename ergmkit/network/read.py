"""The one way in for networks."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import attrs

from ergmkit.errors import InputError, located
from ergmkit.network.assembly import Symmetrize, assemble, second_mode, sorted_by_mode
from ergmkit.network.cells import lookalikes, with_order
from ergmkit.network.draft import Draft, counted, index_of, numbered
from ergmkit.network.matrices import Matrix
from ergmkit.network.network import Network, look_up
from ergmkit.network.node_tables import join_nodes
from ergmkit.network.pair_data import Nodes, read_covariate, with_unobserved
from ergmkit.network.reading import Format, Reading, Unsettled
from ergmkit.network.selection import Keep, Policy, keep_nodes, noted, settle_missing_values
from ergmkit.network.sources import Opened, as_draft, open_nodes, open_pairs, opening
from ergmkit.options import build, check_value

PATH_KEYS = ("file", "nodes", "missing")
"""The keywords that may be paths, as may each value of `dyad_covariates`."""


def read_network(
    file: Any = None,
    *,
    dataset: str | Mapping[str, Any] | Network | None = None,
    nodes: Any = None,
    directed: bool | None = None,
    bipartite: str | bool | int | None = None,
    missing: Any = None,
    dyad_covariates: Mapping[str, Any] | None = None,
    missing_values: Mapping[str, Policy] | None = None,
    levels: Mapping[str, Sequence[Any]] | None = None,
    keep: Keep | None = None,
    threshold: float | None = None,
    symmetrize: Symmetrize = False,
    format: Format | None = None,
    object: str | None = None,
    sheet: str | None = None,
    source: str | None = None,
    target: str | list[str] | None = None,
    weight: str | bool | None = None,
    id: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    na: Sequence[str | float] | None = None,
) -> Network:
    """Read a network. What was done to the data is in its `notes`.

    Args:
        file: A path, a `Network`, a networkx or igraph graph, a pandas frame, a matrix or a list of pairs.
        dataset: The name of a data set, in place of `file`.
        nodes: The node table, joined by id.
        directed: Required for an edge list.
        bipartite: The node column with two values, or true if the two ends of a tie are the two modes.
        missing: The pairs whose tie is unknown.
        dyad_covariates: By name, a matrix, one triangle of it, a table of pairs or a network.
        missing_values: By node column, "drop", "level" or "unmatched".
        levels: By node column, the order of its levels.
        keep: The nodes to keep: conditions by column, ids, "largest-component" or "non-isolates".
        threshold: A weight above this is a tie. The default is 0.
        symmetrize: "weak" keeps a tie that goes either way, and "strong" one that goes both ways.
        format: The format, where the file does not show it.
        object: One of the networks in a file.
        sheet: One of the sheets in a workbook.
        source: The column of each tie's first end.
        target: The column of each tie's second end, or a list of columns of nominations.
        weight: The column or tie attribute of weights, or false to ignore them.
        id: The column of ids in the node table.
        header: Whether the first line names the columns.
        delimiter: The character between cells.
        decimal: The decimal mark.
        encoding: The encoding of text files.
        na: The words that mean a missing value, in place of the usual ones.
    """
    given = (format, object, sheet, source, target, weight, id, header, delimiter, decimal, encoding, na)
    reading = build(Reading, dict(zip(attrs.fields_dict(Reading), given, strict=True)))
    directed = check_value("directed", directed, bool | None)
    bipartite = check_value("bipartite", bipartite, str | bool | int | None)
    threshold = check_value("threshold", threshold, float | None)
    symmetrize = check_value("symmetrize", symmetrize, Symmetrize | None)
    if (file is None) == (dataset is None):
        raise InputError('give either a network file, as in file="edges.csv", or a dataset.')
    if dataset is not None:
        from ergmkit.network import datasets

        file = dataset if isinstance(dataset, Network) else datasets.load(dataset)
    others = reading.for_another_file()
    draft = _draft(file, nodes, reading, bipartite, directed)
    for name, order in _table("levels", levels).items():
        with located(f"levels, {name}"):
            draft.attributes[name] = with_order(look_up(draft.attributes, name, "node attribute", ""), order)
    with opening(file, reading):
        modes = second_mode(draft, bipartite)
        network = assemble(draft, directed, modes, threshold, symmetrize)
    listed = Nodes(network, modes, draft.ordered)
    if missing is not None:
        with located("missing"), opening(missing, others) as (opened, options):
            network = with_unobserved(opened, options, listed)
    network = _with_covariates(
        network, draft.covariates | _table("dyad_covariates", dyad_covariates), others, listed
    )
    if modes is not None:
        network = sorted_by_mode(network, modes)
    if keep is not None:
        with located("keep"):
            network = keep_nodes(network, keep)
    with located("missing_values"):
        network = settle_missing_values(network, _table("missing_values", missing_values))
    # A network that is read again brings an earlier count.
    notes = [
        note for note in dict.fromkeys(network.notes) if not re.fullmatch(r"\S+ pairs? unobserved.", note)
    ]
    notes += [f"{counted(len(network.missing), 'pair')} unobserved."] * bool(len(network.missing))
    return attrs.evolve(network, notes=tuple(notes))


def as_network(source: Any) -> Network:
    """A network as it is, or whatever `read_network` takes on its own."""
    try:
        return source if isinstance(source, Network) else read_network(source)
    except InputError as error:
        if isinstance(error.__cause__, Unsettled):
            raise InputError(f"{error} That is an option of read_network: call it first.") from None
        raise


def _table(option: str, value: Mapping[str, Any] | None) -> dict[str, Any]:
    if not isinstance(value, Mapping | None):
        raise InputError(f"{option} must be a table, with an entry for each name.")
    return dict(value or {})


def _two_mode(opened: Opened, bipartite: Any) -> bool | None:
    """Whether rows and columns are the two modes. With a column of modes, a square matrix has all nodes."""
    if isinstance(bipartite, bool | None):
        return bipartite
    return True if isinstance(opened, Matrix) and len(set(opened.values.shape)) == 2 else None


def _draft(file: Any, nodes: Any, reading: Reading, bipartite: Any, directed: bool | None) -> Draft:
    """The ties with the node table joined."""
    with opening(file, reading) as (source, options):
        opened = open_pairs(source, options)
    table, known = None, []
    if nodes is not None:
        with opening(nodes, reading.for_another_file()) as (source, node_options):
            table = open_nodes(source, node_options)
            known = [id for column in table.id_columns() for id in table.ids(column)]
    with opening(file, reading):
        draft = as_draft(opened, options, known, _two_mode(opened, bipartite), directed)
    if table is not None:
        with opening(nodes, reading):
            join_nodes(draft, table)
    elif draft.nodes_from == "ties":
        draft.notes.append(
            "Without a node table, isolates cannot be seen: only nodes in the edge list count."
        )
        draft.notes += lookalikes(draft.ids, "ids")
        draft.ordered = draft.ids in (numbered(len(draft.ids)), numbered(len(draft.ids), 0))
    else:
        with opening(file, reading):
            index_of(draft.ids)
    return draft


def _with_covariates(network: Network, sources: Mapping[str, Any], reading: Reading, nodes: Nodes) -> Network:
    covariates = {}
    for name, given in sources.items():
        notes: list[str] = []
        with located(f"dyad covariate {name!r}"), opening(given, reading) as (source, options):
            covariates[name] = read_covariate(source, options, nodes, notes)
        for note in notes:
            network = noted(network, f"The dyad covariate {name!r} {note}.")
    return attrs.evolve(network, dyad_covariates=covariates)
