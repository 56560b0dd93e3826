"""Pajek networks and projects. Both networkx and igraph misread a file with arcs and edges together."""

from __future__ import annotations

import re

import attrs
import numpy as np

from ergmkit.errors import InputError, located
from ergmkit.network.cells import Notation, attribute_of, is_number
from ergmkit.network.draft import Draft, attributes_of, both_ways, name_nodes, numbered
from ergmkit.network.formats.words import node_number, numbers_in, split_words, whole_number
from ergmkit.network.reading import Reading, choose

_TIE_SECTIONS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_NODE_VALUES = ("partition", "vector", "permutation", "cluster", "hierarchy")
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
_STYLES = {"ic", "bc", "bw", "lc", "la", "lr", "lphi", "fos", "font", "phi", "r", "q", "sh", "url"}


@attrs.define
class _Section:
    kind: str
    heading: list[str]
    line: int
    rows: list[tuple[int, str]] = attrs.field(factory=list)


@attrs.define
class _Ties:
    ends: list[int] = attrs.field(factory=list)
    weights: list[str] = attrs.field(factory=list)
    undirected: list[bool] = attrs.field(factory=list)

    def add(self, tail: int, head: int, weight: str, undirected: bool) -> None:
        self.ends += (tail, head)
        self.weights.append(weight)
        self.undirected.append(undirected)


def read_pajek(text: str, reading: Reading) -> Draft:
    networks, values = _grouped(_sections(text))
    offered = {}
    for name, (vertices, *sections) in networks.items():
        with located(f"line {vertices.line}"):
            count = whole_number("".join(vertices.heading[:1]), "the count after *Vertices")
        relations = _relations(sections, count)
        for relation, ties in relations.items():
            key = name if len(relations) == 1 else relation if len(networks) == 1 else f"{name}/{relation}"
            offered[key] = (vertices, sections, count, ties)
    vertices, sections, count, ties = choose(offered, reading.object, "networks or relations", "object")
    notation = Notation(reading.decimal, reading.na)
    kinds = {section.kind for section in sections}
    draft = Draft(numbered(count), np.array(ties.ends, dtype=np.int32).reshape(-1, 2), "undirected")
    if reading.weight is not False:
        draft.weights = numbers_in(ties.weights, notation)
    if kinds and kinds <= {"arcs", "arcslist"}:
        draft.direction = "directed"
    both_ways(draft, np.array(ties.undirected, dtype=bool))
    if kinds == {"matrix"}:
        draft.direction = "matrix"
    if len(vertices.heading) > 1:
        first = whole_number(vertices.heading[1], "the size of the first mode")
        draft.second_mode = np.arange(count) >= first if 0 < first < count else None
    if vertices.rows:
        draft.attributes = attributes_of(_vertices(vertices, count))
    for name, section in values.items():
        if len(section.rows) == count:
            with located(name):
                draft.attributes[name] = attribute_of(numbers_in([row for _, row in section.rows], notation))
    name_nodes(draft)
    if "label" in draft.attributes and draft.attributes["label"].tolist() == draft.ids:
        del draft.attributes["label"]
    elif "label" in draft.attributes:
        draft.notes.append("Labels repeat or are absent, so the ids are the numbers of the vertices.")
    return draft


def _sections(text: str) -> list[_Section]:
    sections: list[_Section] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith(("%", "#", "/*")):
            continue
        if heading := re.match(r"\*\s*([A-Za-z]*)(.*)", line):
            sections.append(_Section(heading[1].lower(), split_words(heading[2]), number))
        elif sections:
            sections[-1].rows.append((number, line))
    return sections


def _grouped(sections: list[_Section]) -> tuple[dict[str, list[_Section]], dict[str, _Section]]:
    """Each network's vertices and ties, and each partition or vector, by name."""
    networks: dict[str, list[_Section]] = {}
    values: dict[str, _Section] = {}
    title, current = _Section("network", [], 0), []
    for section in sections:
        if section.kind in ("network", *_NODE_VALUES):
            title = section
        elif section.kind == "vertices" and title.kind == "network":
            name = " ".join(title.heading)
            current = networks[name if name and name not in networks else str(len(networks) + 1)] = [section]
        elif section.kind == "vertices":
            if title.kind in ("partition", "vector"):
                values[re.sub(r"\.(clu|vec)$", "", " ".join(title.heading)) or title.kind] = section
        elif section.kind in _TIE_SECTIONS and current:
            current.append(section)
        elif section.kind in _TIE_SECTIONS:
            raise InputError(f"line {section.line}: *{section.kind.title()} comes before any *Vertices.")
        elif section.kind not in ("description", "colors", "end"):
            raise InputError(f"line {section.line}: *{section.kind} is not a section of a Pajek network.")
    return networks, values


def _vertices(section: _Section, count: int) -> list[dict[str, str]]:
    records: list[dict[str, str]] = [{}] * count
    for line, row in section.rows:
        number, *words = split_words(row)
        with located(f"line {line}"):
            node = node_number(number, count)
        records[node] = {"label": words[0]} if words else {}
        # networkx writes a node's attributes after its shape.
        shape = next((place for place, word in enumerate(words) if place and word in _SHAPES), len(words))
        for key, value in zip(words[shape + 1 :: 2], words[shape + 2 :: 2], strict=False):
            if key not in _STYLES and not key.endswith(("_fact", "_size")):
                records[node][key] = value
    return records


def _relations(sections: list[_Section], count: int) -> dict[str, _Ties]:
    """The ties of each relation, which a heading (*Arcs :2 "liking") or a line (2: 1 5) numbers."""
    relations: dict[str, _Ties] = {}
    names: dict[str, str] = {}
    for section in sections:
        heading = re.match(r":\s*(\d+)\s*(.*)", " ".join(section.heading))
        relation = heading[1] if heading else "1"
        if heading and heading[2]:
            names[relation] = heading[2]
        if section.kind == "matrix":
            with located(f"line {section.line}"):
                _add_matrix(relations.setdefault(relation, _Ties()), section, count)
            continue
        undirected, lists = section.kind.startswith("edges"), section.kind.endswith("list")
        for line, row in section.rows:
            words = row.split()
            key = words.pop(0)[:-1] if words[0].endswith(":") else relation
            ties = relations.get(key) or relations.setdefault(key, _Ties())
            try:
                if len(words) < (1 if lists else 2):
                    raise InputError("a tie needs two nodes.")
                weight = words[2] if not lists and len(words) > 2 and _is_weight(words[2]) else "1"
                tail = node_number(words[0], count)
                for head in words[1:] if lists else words[1:2]:
                    ties.add(tail, node_number(head, count), weight, undirected)
            except InputError as error:
                raise InputError(f"line {line}: {error}") from None
    return {names.get(key, key): ties for key, ties in relations.items()} or {"1": _Ties()}


def _is_weight(word: str) -> bool:
    return word.isdigit() or is_number(word) or word in ("NA", "NaN", "nan")


def _add_matrix(ties: _Ties, section: _Section, count: int) -> None:
    cells = [cell for _, row in section.rows for cell in row.split()]
    height = count if len(cells) == count**2 else len(section.rows)
    two_mode = height < count
    width = count - height if two_mode else count
    if len(cells) != height * width or height > count:
        raise InputError(f"the matrix has {len(cells):,} cells, which does not fit {count:,} vertices.")
    for place, cell in enumerate(cells):
        if cell.strip("0.") or not cell.strip("."):
            ties.add(place // width, place % width + height * two_mode, cell, two_mode)
