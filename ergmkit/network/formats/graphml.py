"""GraphML. networkx's reader refuses files that mix arcs with edges, and igraph's loses the difference."""

from __future__ import annotations

import io
import json
from typing import Any
from xml.etree import ElementTree

import attrs
import numpy as np

from ergmkit.errors import InputError
from ergmkit.network.cells import MISSING
from ergmkit.network.draft import UNOBSERVED, Draft, both_ways, graph_draft, name_nodes
from ergmkit.network.reading import Reading, choose

_TRUTH = {"true": True, "1": True, "false": False, "0": False}


@attrs.frozen
class _Key:
    name: str
    kind: str
    owner: str
    default: str | None

    def value(self, text: str) -> Any:
        text = text.strip()
        if self.kind not in ("boolean", "int", "integer", "long", "float", "double"):
            return text
        try:
            if text in MISSING:
                return None
            if self.kind == "boolean":
                return _TRUTH[text.lower()]
            return int(text) if text.isdigit() else float(text)
        except (KeyError, ValueError):
            raise InputError(f"{self.name} is declared as {self.kind}, but has the value {text!r}.") from None


@attrs.define
class _Graph:
    directed: bool
    ids: list[str] = attrs.field(factory=list)
    nodes: list[dict[str, Any]] = attrs.field(factory=list)
    ties: list[tuple[str, str, dict[str, Any]]] = attrs.field(factory=list)
    undirected: list[bool] = attrs.field(factory=list)
    unobserved: str = "[]"


def read_graphml(content: bytes | str, reading: Reading) -> Draft:
    try:
        graph = choose(_graphs(content), reading.object, "graphs", "object")
        unobserved = [(tail, head) for tail, head in json.loads(graph.unobserved)]
    except InputError:
        raise
    except (ElementTree.ParseError, LookupError, ValueError, TypeError) as error:
        raise InputError(
            f"it is not valid GraphML: {error}. If its encoding is at fault, see encoding=."
        ) from None
    draft = graph_draft(graph.ids, graph.nodes, graph.ties, graph.directed, reading, unobserved)
    both_ways(draft, np.array(graph.undirected, dtype=bool))
    counted_off = graph.ids == [f"n{place}" for place in range(len(graph.ids))]  # By igraph or yEd.
    return name_nodes(draft) if counted_off else draft


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _graphs(content: bytes | str) -> dict[str, _Graph]:
    """The top-level graphs. One nested in a node, such as a group in yEd, is part of its parent."""
    keys: dict[str, _Key] = {}
    graphs: dict[str, _Graph] = {}
    graph, depth = _Graph(False), 0
    file = io.BytesIO(content.lstrip()) if isinstance(content, bytes) else io.StringIO(content.lstrip())
    for event, element in ElementTree.iterparse(file, events=("start", "end")):
        tag = _tag(element)
        if tag == "graph":
            depth += 1 if event == "start" else -1
            if event == "start" and depth == 1:
                name = element.get("id")
                graph = _Graph(element.get("edgedefault") == "directed")
                graphs[str(len(graphs) + 1) if name is None or name in graphs else name] = graph
            elif depth == 0:
                graph.unobserved = str(_record(element, keys).get(UNOBSERVED) or "[]")
        elif event == "start":
            continue
        elif tag == "key":
            default = next((child.text for child in element if _tag(child) == "default"), None)
            key, owner = element.get("id", ""), element.get("for", "all")
            keys[key] = _Key(
                element.get("attr.name", key), element.get("attr.type", "string"), owner, default
            )
        elif tag == "node":
            graph.ids.append(_required(element, "id"))
            graph.nodes.append(_record(element, keys))
            element.clear()
        elif tag == "edge":
            graph.ties.append(
                (_required(element, "source"), _required(element, "target"), _record(element, keys))
            )
            graph.undirected.append(not _TRUTH.get(element.get("directed", ""), graph.directed))
            element.clear()
        elif tag == "hyperedge":
            raise InputError("it has hyperedges. Write them as a second mode of nodes.")
    return graphs


def _required(element: ElementTree.Element, name: str) -> str:
    value = element.get(name)
    if value is None:
        raise InputError(f"a <{_tag(element)}> has no {name}.")
    return value


def _record(element: ElementTree.Element, keys: dict[str, _Key]) -> dict[str, Any]:
    record = {
        key.name: key.value(key.default)
        for key in keys.values()
        if key.default is not None and key.owner in (_tag(element), "all")
    }
    for data in element:
        if _tag(data) != "data":
            continue
        if len(data):  # yEd's drawing, which holds the label.
            label = next((part.text for part in data.iter() if _tag(part) == "NodeLabel"), None)
            record |= {"label": label} if label and "label" not in record else {}
        else:
            name = data.get("key", "")
            key = keys.get(name) or _Key(name, "string", "all", None)
            record[key.name] = key.value(data.text or "")
    return record
