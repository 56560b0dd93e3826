"""Each module imports only from its own layer and those above it, as docs/architecture.md lists them."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "ergmkit"
SOURCES = sorted(
    path
    for path in PACKAGE.rglob("*")
    if path.suffix in (".py", ".pyx", ".pxd") and path != PACKAGE / "__init__.py"
)
FOR_TYPES_ONLY = re.compile(r"^if TYPE_CHECKING:\n(?:    .*\n|\n)+", re.MULTILINE)
IMPORT = re.compile(r"^\s*from ergmkit(?:\.(\w+))?[\w.]* c?import (.*)", re.MULTILINE)


def layers():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+) \| (.*?) \|", page, re.MULTILINE)
    return {name: int(layer) for layer, names in rows for name in re.findall(r"`(\w+)", names)}


def imported(path):
    for module, names in IMPORT.findall(FOR_TYPES_ONLY.sub("", path.read_text(encoding="utf-8"))):
        yield from [module] if module else re.findall(r"\b[a-z]\w*", names)


@pytest.mark.parametrize("top", sorted({path.relative_to(PACKAGE).parts[0] for path in SOURCES}))
def test_imports_point_up(top):
    layer = layers()
    own = layer[top.partition(".")[0]]
    inside = [path for path in SOURCES if path.relative_to(PACKAGE).parts[0] == top]
    assert [(path.name, name) for path in inside for name in imported(path) if layer[name] > own] == []
