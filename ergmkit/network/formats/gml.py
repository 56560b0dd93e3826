"""GML. networkx's reader refuses repeated ties and repeated labels, which published files have."""

from __future__ import annotations

import html
import re
from typing import Any

from ergmkit.errors import InputError
from ergmkit.network.draft import Draft, graph_draft, name_nodes
from ergmkit.network.reading import Reading, choose

Entries = list[tuple[str, Any]]
_TOKEN = re.compile(r'#.*|"[^"]*"|[\[\]"]|[^\s\[\]"]+')


def read_gml(text: str, reading: Reading) -> Draft:
    graphs = [value for key, value in _entries(text) if key == "graph" and isinstance(value, list)]
    numbered = {str(place + 1): graph for place, graph in enumerate(graphs)}
    graph = choose(numbered, reading.object, "graphs", "object")
    nodes, ties = _records(graph, "node", "id"), _records(graph, "edge", "source", "target")
    ends = [(tie.pop("source"), tie.pop("target"), tie) for tie in ties]
    directed = dict(graph).get("directed", 0) in (1, "1", "true")
    return name_nodes(graph_draft([node.pop("id") for node in nodes], nodes, ends, directed, reading))


def _records(graph: Entries, kind: str, *required: str) -> list[dict[str, Any]]:
    records = [dict(value) if isinstance(value, list) else {} for key, value in graph if key == kind]
    for place, record in enumerate(records):
        for name in required:
            if isinstance(record.get(name, []), list):
                raise InputError(f"{kind} number {place + 1} has no {name}.")
    return records


def _entries(text: str) -> Entries:
    """The keys and values of the top level. A value in brackets is again a list of entries."""
    open_lists: list[Entries] = [[]]
    key = None
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token[0] == "#":
            continue
        if key is None and token == "]" and len(open_lists) > 1:
            open_lists.pop()
        elif key is None and (token[0].isalpha() or token[0] == "_"):
            key = token
        elif key is None or token in ']"':
            line = text.count("\n", 0, match.start()) + 1
            raise InputError(f"line {line}: expected {'a value' if key else 'a key'}, not {token[:40]!r}.")
        else:
            value = [] if token == "[" else _value(token)
            open_lists[-1].append((key, value))
            if token == "[":
                open_lists.append(value)
            key = None
    if key is not None or len(open_lists) > 1:
        raise InputError("the file ends before its brackets are closed.")
    return open_lists[0]


def _value(token: str) -> Any:
    if token[0] == '"':
        return re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), token[1:-1])
    for kind in (int, float):
        try:
            return kind(token)
        except ValueError:
            continue
    return token
