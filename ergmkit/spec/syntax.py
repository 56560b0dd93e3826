"""The text of a spec as tables, with messages for the slips that people make in TOML."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import tomli

from ergmkit.errors import InputError, file_errors
from ergmkit.limits import MAX_SPEC_BYTES, check_limit

_QUOTED_FILE = re.compile(r'(=[ \t]*")([^"\n]{1,4096}\.[A-Za-z]\w{0,7} *)(?=")')
_QUOTED_PATH = re.compile(r'(\b(?:file|nodes|missing)[ \t]*=[ \t]*")([^"\n]{1,4096})(?=")')
_UP_TO_VALUE = re.compile(r"^[\w. \t\xa0-]*(=[ \t\xa0]*)?", re.MULTILINE)
_MEANT_ESCAPE = re.compile(r"\\\\|\\u[0-9a-fA-F]{4}")

# The first pattern that the faulty line matches gives the advice.
_ADVICE = (
    (r"[\u2018\u2019\u201c\u201d\u201e]", "A word processor has curled the quotes: retype them as \" or '."),
    (r"[\u00a0\u200b\u202f\ufeff]", "The line holds a non-breaking or invisible space: retype its spaces."),
    (r"[=\[,]\s*\u2212", "The minus sign is a typographic one: retype it as -."),
    (r'"[^"]*\\', "A backslash in double quotes starts an escape: write / or use single quotes."),
    (r"=\s*(True|False|TRUE|FALSE|T|F|yes|no)\s*(#|$)", "Write true or false, in lower case."),
    (r"[=\[,]\s*-?Inf\b", "Write inf or -inf, in lower case."),
    (r"=\s*c\(", "Write a list in square brackets, such as [1, 2]."),
    (r"=\s*-?\d+,\d+\s*(#|$)", "Write numbers with a decimal point and no commas."),
    (r"[=\[,]\s*-?\.\d", "Write a 0 before the decimal point."),
    (r'=\s*"[^"]*[(=,]\s*"\w', "Inside a formula in double quotes, use single ones: nodematch('Grade')."),
    (r'^[^"]*=\s*"[^"]*$', 'The quote is not closed. Text of several lines goes between """ and """.'),
    (r"^\s*[\w.-]+\s*(:|<-)", "Write key = value."),
    (r"^\s*[\w.-]+\s*=\s*(?!true\b|false\b|inf\b)[A-Za-z~./]", "Put text in quotes."),
    (r"^\s*(//|;|%)", "A comment starts with #."),
    (r"^\s*```", "This is the fence of a Markdown code block: delete both fences."),
)


def read_tables(path: Path) -> dict[str, Any]:
    with file_errors("read the spec", path):
        check_limit(path.stat().st_size, MAX_SPEC_BYTES, f"bytes in the spec {path}")
        try:
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{path}, line {line}: this is not UTF-8 text. Save the spec as UTF-8."
            ) from None
    try:
        return tomli.loads(_as_meant(text))
    except tomli.TOMLDecodeError as error:
        line_text = text.split("\n")[error.lineno - 1][:300]
        advice = _advice(path, error, line_text)
        raise InputError(
            f"{path}, line {error.lineno}: {error.msg}.\n    {line_text.strip()}\n{advice}"
        ) from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}: {error}.") from None


def _as_meant(text: str) -> str:
    """Mends what can mean only one thing: Windows paths, and a web page's no-break spaces around a key."""
    text = _UP_TO_VALUE.sub(lambda match: match[0].replace("\xa0", " "), text)
    return _QUOTED_PATH.sub(_keep_backslashes, _QUOTED_FILE.sub(_keep_backslashes, text))


def _keep_backslashes(match: re.Match[str]) -> str:
    r"""TOML would read the Windows path "data\nodes.csv" with a new line in it."""
    opening, name = match.groups()
    return opening + (name.replace("\\", "\\\\") if "\\" in _MEANT_ESCAPE.sub("", name) else name)


def _advice(path: Path, error: tomli.TOMLDecodeError, line: str) -> str:
    if path.suffix.lower() not in (".toml", ".txt", ""):
        return f"A spec is a TOML file. If this is a network, write a spec for it with: ergmkit init {path}"
    if "\x00" in error.doc:
        return "This is not UTF-8 text. Save the spec as UTF-8."
    if error.msg.startswith("Cannot"):
        return "Each key and table may be given once. Several models are [models.first], [models.second]."
    return next((advice for pattern, advice in _ADVICE if re.search(pattern, line)), "A spec is a TOML file.")
