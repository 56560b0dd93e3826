"""Runs the command line in this process, and writes the small specs that its tests use."""

import contextlib
import io
import json
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from ergmkit.cli import main

NODES = "id,g,size\n1,a,3\n2,a,1\n3,a,4\n4,b,1\n5,b,5\n6,b,9\n7,b,2\n"
EDGES = "source,target\n1,2\n1,3\n3,4\n4,5\n5,6\n4,6\n6,7\n"
NETWORK = '[network]\nfile = "edges.csv"\nnodes = "nodes.csv"\ndirected = false\n'
MODEL = "[model]\nformula = \"edges + nodematch('g')\"\n"


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def document(self):
        return strict_json(self.out)

    @property
    def fit(self):
        return self.document["models"][0]["fit"]


def strict_json(text):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)


def ergmkit(*arguments):
    out, err, status = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch.object(sys, "argv", ["ergmkit", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as exit:
            status = exit.code or 0
    return Finished(status, out.getvalue(), err.getvalue())


def write_spec(folder: Path, text=NETWORK + MODEL, nodes=NODES, edges=EDGES) -> Path:
    for name, content in {"nodes.csv": nodes, "edges.csv": edges, "spec.toml": text}.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "spec.toml"
