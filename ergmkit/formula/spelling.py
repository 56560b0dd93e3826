"""A spec's spelt-out `terms = [...]` as formula text."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ergmkit.errors import InputError, located
from ergmkit.formula.syntax import label

WORD = re.compile(r"[^\W\d][\w.]*")


def formula_text(terms: Sequence[str | Mapping[str, Any]]) -> str:
    """Join terms, each given as formula text or as a table of its `name` and arguments."""
    if isinstance(terms, str) or not isinstance(terms, Sequence) or not terms:
        raise InputError('terms must be a list such as ["edges", { name = "nodematch", attr = "Grade" }].')
    parts = []
    for number, term in enumerate(terms, 1):
        with located(f"term {number}"):
            parts.append(_term(term))
    # A comment runs to the end of its line.
    return " + ".join(part + "\n" * ("#" in part) for part in parts)


def _term(term: object) -> str:
    if isinstance(term, str):
        return term
    if not isinstance(term, Mapping) or "name" not in term:
        raise InputError('write a term as text or as a table with a name, such as { name = "edges" }.')
    for word in (term["name"], *term):
        if not isinstance(word, str) or not WORD.fullmatch(word):
            raise InputError(f"{word!r} is not the name of a term or an argument.")
    arguments = ", ".join(f"{key}={_value(value)}" for key, value in term.items() if key != "name")
    return f"{term['name']}({arguments})" if arguments else str(term["name"])


def _value(value: object) -> str:
    if isinstance(value, str):
        return value if value.startswith("~") else "'" + re.sub(r"(['\\])", r"\\\1", value) + "'"
    if isinstance(value, Mapping):
        return f"~{_term(value)}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, float) and float(label(value).replace("NA", "nan")) != value:
        return repr(float(value))
    return label(value) if value is None or isinstance(value, int | float) else _value(str(value))
