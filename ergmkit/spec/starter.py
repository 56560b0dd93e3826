"""A commented first spec for a network file."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tomli

from ergmkit.arrays import BoolArray
from ergmkit.errors import InputError, file_errors, listing
from ergmkit.network import PATH_KEYS, Attribute, Network, read_network
from ergmkit.network.cells import levels_of, text_of
from ergmkit.network.grid import plain_name
from ergmkit.network.network import pairs_among
from ergmkit.network.reading import Unsettled, read_bytes, suffix_of
from ergmkit.network.sources import NODE_SHEETS, WORKBOOKS
from ergmkit.network.workbooks import sheet_names
from ergmkit.options import checked

MOST_TERMS = 4
MOST_LEVELS = 12
_DRAWING = {"x", "y", "z", "r", "g", "b", "color", "colour", "shape", "id"}
_TIE_WORDS = r"(?i)edge[-_ ]?list|edges|links|ties|arcs|adjacency|matrix"
_NODE_WORDS = ("nodes", "Nodes", "NODES", "nodelist", "vertices", "attributes", "Attributes")


def starter_path(file: Path) -> Path:
    """Where a file's spec goes: edges.toml for edges.csv or edges.csv.gz."""
    return file.with_name(re.sub(r"(?i)(?<=.)\.\w+(\.(gz|bz2|xz))?$", "", file.name) + ".toml")


def write_starter(file: Path, out: Path | None = None, settings: Iterable[str] = ()) -> tuple[Path, str]:
    """Write the spec, never over an existing file. Each setting is KEY=VALUE."""
    text = starter_spec(file, out and out.parent, dict(map(_setting, settings)))
    spec = out or starter_path(file)
    with file_errors("write", spec):
        if spec.exists():
            raise InputError(f"{spec} exists, and was kept. Choose another name with --out.")
        spec.parent.mkdir(parents=True, exist_ok=True)
        with spec.open("x", encoding="utf-8") as written:
            written.write(text)
    return spec, text


def _setting(setting: str) -> tuple[str, Any]:
    """Text needs no quotes, which a shell would take off."""
    key, equals, value = setting.partition("=")
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, such as directed=true, not {setting!r}.")
    try:
        return key.strip(), tomli.loads(f"value = {value}")["value"]
    except tomli.TOMLDecodeError:
        return key.strip(), value


def starter_spec(file: Path, folder: Path | None = None, options: Mapping[str, Any] | None = None) -> str:
    """The text of a spec in `folder`, by default the file's. `options` are further keys of [network]."""
    keys = {"file": file, **checked(read_network, options or {})}
    remarks: dict[str, str] = {}
    network = _read(keys, remarks)
    if "nodes" not in keys:
        network = _with_node_table(file, keys, remarks) or network
    lines = [
        f"# A first model for {_comment(file.name)}. `ergmkit check` describes it; `ergmkit run` fits it.",
        "seed = 1",
        "",
        "[network]",
    ]
    for key, value in keys.items():
        if key in PATH_KEYS and isinstance(value, str | Path):
            value = Path(os.path.relpath(value, folder or file.parent)).as_posix()
        lines += [f"# {_comment(remarks[key])}"] if key in remarks else []
        lines.append(f"{key} = {_toml(value)}")
    if "nodes" not in keys:
        lines.append(
            '# nodes = "nodes.csv"    # A table of ids and attributes. It also brings in the isolates.'
        )
    lines += [f"# {_comment(line)}" for line in _description(network)]
    return "\n".join([*lines, "", *_model_lines(network), ""])


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _comment(text: str) -> str:
    """A name with a line break in it must not end the comment."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _read(keys: dict[str, Any], remarks: dict[str, str]) -> Network:
    """Read the network, and where the file leaves a choice open, make it in `keys` and say so."""
    try:
        return read_network(**keys)
    except InputError as error:
        question = error.__cause__
        if not isinstance(question, Unsettled) or question.option in keys:
            raise
    if question.option == "directed":
        arcs = read_network(**keys, directed=True)
        returned = int(_returned(arcs).sum())
        keys["directed"] = 0 < returned < arcs.n_edges
        remarks["directed"] = (
            f"CHECK THIS: an edge list does not say. {returned:,} of its {arcs.n_edges:,} ties are also "
            "listed the other way round."
        )
    else:
        keys[question.option] = question.choices[0]
        remarks[question.option] = f"CHECK THIS: the file holds {listing(question.choices, 20)}."
    return _read(keys, remarks)


def _returned(network: Network) -> BoolArray:
    return pairs_among(network.edges, network.edges[:, ::-1])


def _with_node_table(file: Path, keys: dict[str, Any], remarks: dict[str, str]) -> Network | None:
    """The network with the table beside it that has a usual name, if their ids agree."""
    stem, suffix = starter_path(file).stem, suffix_of(file)
    stems = [f"{stem}{joint}{word}" for word in _NODE_WORDS for joint in "._-"]
    stems += [re.sub(_TIE_WORDS, word, stem) for word in _NODE_WORDS]
    stems += _NODE_WORDS if suffix in (".csv", ".tsv", ".txt") else ()
    ends = (file.name[len(stem) :], ".csv", ".tsv", ".xlsx")
    beside = dict.fromkeys(file.with_name(name + end) for name in stems for end in ends if name != stem)
    has_sheet = suffix in WORKBOOKS and any(
        plain_name(name) in NODE_SHEETS for name in sheet_names(read_bytes(file))
    )
    for table in [file] * has_sheet + [path for path in beside if path.is_file()]:
        try:
            network = read_network(**keys, nodes=table)
        except InputError as error:
            remarks["file"] = f"A node table was found but not used. {error}"
        else:
            keys["nodes"] = table
            remarks.pop("file", None)
            return network
    return None


def _description(network: Network) -> Iterator[str]:
    yield f"Read as {network.kind}, with {network.n_nodes:,} nodes and {network.n_edges:,} ties."
    yield from network.notes
    for name, attribute in list(network.attributes.items())[:50]:
        levels, absent = levels_of(attribute), int(attribute.missing.sum())
        values = listing((text_of(level)[:30] for level in levels), 6)
        if len(levels) > 6 and attribute.values.dtype.kind in "if":
            values = f"{min(levels):g} to {max(levels):g}"
        yield f"Attribute {name}: {values}" + f" (missing for {absent:,}: see missing_values)" * bool(absent)


def _model_lines(network: Network) -> list[str]:
    terms = {"edges": "the baseline log-odds of a tie"}
    if network.directed and 0 < _returned(network).sum() < network.n_edges:
        terms["mutual"] = "ties are returned"
    terms |= list(_attribute_terms(network))[:MOST_TERMS]
    formula = " + ".join(terms)
    further = "gwb1degree(0.5, fixed=TRUE)" if network.bipartite else "gwesp(0.5, fixed=TRUE)"
    return [
        "[model]",
        *(f"# {_comment(term)}: {meaning}." for term, meaning in terms.items()),
        f"formula = {_toml(formula)}",
        f"# Next, try {'the spread of degrees' if network.bipartite else 'clustering'}. "
        "`ergmkit terms` lists every term.",
        f"# formula = {_comment(_toml(f'{formula} + {further}'))}",
        "",
        "# [gof]    # Compare the network with simulations from the fit.",
    ]


def _attribute_terms(network: Network) -> Iterator[tuple[str, str]]:
    """Terms for complete attributes that vary, are not the degrees again, and do not repeat each other."""
    nodes = np.arange(network.n_nodes)
    degrees = np.bincount(network.edges.ravel(), minlength=network.n_nodes)
    modes = {"node": nodes}
    if network.n_mode1 is not None:
        modes = {"b1": nodes[: network.n_mode1], "b2": nodes[network.n_mode1 :]}
    for prefix, members in modes.items():
        numbers, matches = [degrees[members]], list[BoolArray]()
        for name, attribute in network.attributes.items():
            values = attribute.values[members]
            count = len(np.unique(values))
            usable = re.fullmatch(r"[^'\\]+", name) and name.isprintable() and name.lower() not in _DRAWING
            if not usable or count < 2 or attribute.missing[members].any() or not numbers[0].std():
                continue
            if count <= min(MOST_LEVELS, len(members) // 2) and values.dtype.kind != "f":
                if prefix == "node" and _is_new_match(network, attribute, matches):
                    yield f"nodematch('{name}')", "ties between nodes with the same value"
                elif prefix != "node" and not matches and len(np.unique(values[numbers[0] > 0])) == count:
                    matches.append(attribute.missing)
                    yield f"{prefix}factor('{name}')", "ties of each level, against the first"
            elif values.dtype.kind in "if" and np.isfinite(values).all():
                counts_off = count == len(values) == np.ptp(values) + 1
                if not counts_off and all(abs(np.corrcoef(values, other)[0, 1]) < 0.9 for other in numbers):
                    numbers.append(values)
                    yield f"{prefix}cov('{name}')", "nodes with higher values have more ties"


def _is_new_match(network: Network, attribute: Attribute, earlier: list[BoolArray]) -> bool:
    """Whether some ties match and some do not, in each way that an earlier attribute divides them."""
    ends = attribute.values[network.edges]
    same = ends[:, 0] == ends[:, 1]
    if not 0 < same.sum() < len(same) or any(len(np.unique(2 * same + other)) < 4 for other in earlier):
        return False
    earlier.append(same)
    return True
