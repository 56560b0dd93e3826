"""Tables and sections: the one form in which every result reaches a reader."""

from __future__ import annotations

import csv
import html
import io
import math
import numbers
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import attrs

from ergmkit.errors import require

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_STARS = re.compile(r"(?<=\d\))[* ]{3}$")
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: "{" + sign + "}" for sign in "[]*"}  # After a row's end, these would be arguments of \\.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


@attrs.frozen
class Formatted:
    """A number with its own spelling. CSV files and frames get the value, and readers the text."""

    value: float | None
    text: str


def format_number(value: float | None, decimals: int = 3) -> str:
    """Fixed decimals, with more of them or an exponent where they would show fewer than two digits."""
    if value is None or math.isnan(value):
        return ""
    if isinstance(value, numbers.Integral):
        return f"{value:,}"
    if value == 0 or 10.0 ** (1 - decimals) <= abs(value) < 1e4:
        return f"{value:,.{decimals}f}"
    if 1e-4 <= abs(value) < 1:
        return f"{value:.{1 - math.floor(math.log10(abs(value)))}f}"
    return f"{value:,.1f}" if 1e4 <= abs(value) < 1e9 else f"{value:.{max(decimals - 1, 1)}e}"


def p_value(value: float) -> Formatted:
    return Formatted(value, "<0.0001" if value < 1e-4 else "" if math.isnan(value) else f"{value:.4f}")


def wrapped(text: str) -> str:
    """Prose folded for a terminal."""
    lines = [CONTROLS.sub(" ", line) for line in text.splitlines()]
    return "\n".join(textwrap.fill(s, 100, break_long_words=False, break_on_hyphens=False) for s in lines)


@attrs.frozen(eq=False, repr=False)
class Table:
    """Cells are text, numbers, `Formatted` or None. Text stays text in every format."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    decimals: int = 3

    def to_text(self) -> str:
        head, *body = ("  ".join(row).rstrip() for row in self._padded(str))
        rule = "-" * max(map(len, [head, *body]))
        return "\n".join(
            filter(None, [wrapped(self.title), rule, head, rule, *body, rule, wrapped(self.note)])
        )

    def to_markdown(self) -> str:
        head, *body = self._padded(_markdown)
        rule = [
            "-" * max(len(name) - 1, 2) + (":" if right else "-")
            for name, right in zip(head, self._numeric(), strict=True)
        ]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *body])
        title = self.title and f"**{_markdown(self.title)}**"
        return "\n\n".join(filter(None, [title, grid, *map(_markdown, self.note.splitlines())])) + "\n"

    def to_latex(self) -> str:
        """A table for the booktabs package."""
        head, *body = (" & ".join(row) + r" \\" for row in self._padded(_latex, _latex_number))
        alignment = "".join("r" if right else "l" for right in self._numeric())
        lines = [r"\begin{table}", r"\centering", rf"\caption{{{_latex(self.title)}}}"]
        lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body]
        lines += [r"\bottomrule", r"\end{tabular}"]
        lines += [rf"\par\smallskip{{\footnotesize {_latex(line)}}}" for line in self.note.splitlines()]
        return "\n".join([*lines, r"\end{table}", ""])

    def to_csv(self) -> str:
        """Numbers in full. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
        text = io.StringIO()
        rows = ([_spreadsheet(_value(cell)) for cell in row] for row in [self.columns, *self.rows])
        csv.writer(text).writerows(rows)
        return text.getvalue()

    def to_html(self) -> str:
        sides = ["right" if right else "left" for right in self._numeric()]

        def line(tag: str, row: Sequence[str]) -> str:
            cells = zip(sides, row, strict=True)
            return "<tr>" + "".join(f'<{tag} style="text-align:{s}">{c}</{tag}>' for s, c in cells) + "</tr>"

        head, *body = self._spelt(html.escape, _html_number)
        caption = self.title and f"<caption>{html.escape(self.title)}</caption>"
        rows = "\n".join(line("td", row) for row in body)
        notes = "".join(f'<p class="note">{html.escape(note)}</p>' for note in self.note.splitlines())
        return f"<table>{caption}<thead>{line('th', head)}</thead><tbody>\n{rows}\n</tbody></table>{notes}"

    def to_frame(self) -> pd.DataFrame:
        pandas = require("pandas", "formats", "A data frame")
        frame: pd.DataFrame = pandas.DataFrame(
            [[_value(cell) for cell in row] for row in self.rows], columns=list(self.columns)
        )
        return frame

    __repr__ = to_text
    _repr_html_ = to_html

    def _numeric(self) -> list[bool]:
        return [
            any(isinstance(row[i], Formatted | numbers.Real) for row in self.rows)
            for i in range(len(self.columns))
        ]

    def _spelt(self, text: Callable[[str], str], number: Callable[[str], str]) -> list[list[str]]:
        def spell(cell: Any) -> str:
            if isinstance(cell, Formatted):
                return number(cell.text)
            if isinstance(cell, bool):
                return "yes" if cell else "no"
            if cell is None or isinstance(cell, numbers.Real):
                return number(format_number(cell, self.decimals))  # type: ignore[arg-type]
            return text(CONTROLS.sub(" ", str(cell)))

        return [[spell(cell) for cell in row] for row in [self.columns, *self.rows]]

    def _padded(self, text: Callable[[str], str], number: Callable[[str], str] = str) -> list[list[str]]:
        rows = self._spelt(text, number)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pads = [str.rjust if right else str.ljust for right in self._numeric()]
        return [[pad(c, width) for c, pad, width in zip(row, pads, widths, strict=True)] for row in rows]


def _value(cell: Any) -> Any:
    return cell.value if isinstance(cell, Formatted) else cell


def _spreadsheet(cell: Any) -> Any:
    if isinstance(cell, str):
        return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", text)


def _html_number(text: str) -> str:
    """Stars get a box of one width, so that the digits line up."""
    box = r'<span style="display:inline-block;width:1.6em;text-align:left">\g<0></span>'
    return _STARS.sub(box, html.escape(text))


def _latex(text: str) -> str:
    return CONTROLS.sub(" ", text).translate(_LATEX)


def _latex_number(text: str) -> str:
    text = re.sub(r"e\+?(-?)0*(\d+)", r"\\times10^{\1\2}", text.replace("%", r"\%").replace(",", "{,}"))
    text = re.sub(r"\*+", r"^{\g<0>}", text.strip())
    return text and "$" + text.replace("inf", r"\infty") + "$"


class Section(Protocol):
    """A result that the command line, the results document and the report can all show.

    Keys of tables and figures are short, lower-case words that become file names. A section with long tables
    may add a method `digest`, whose tables a run prints in their place.
    """

    @property
    def title(self) -> str: ...

    @property
    def verdict(self) -> str:
        """A line or two that say what the result means."""

    def to_document(self) -> dict[str, Any]:
        """The numbers. Arrays, infinities and NaN are made strict JSON by the caller."""

    def tables(self) -> dict[str, Table]: ...

    def figures(self) -> dict[str, Figure]: ...


def section_text(section: Section, brief: bool = False) -> str:
    tables = getattr(section, "digest", section.tables)() if brief else section.tables()
    heading = [wrapped(f"{section.title}: {section.verdict}")] if section.verdict else []
    return "\n\n".join(heading + [table.to_text() for table in tables.values()])


class Displayed:
    """A base for sections, so that they print in a terminal and display in Jupyter."""

    __slots__ = ()

    def figures(self) -> dict[str, Figure]:
        return {}

    def __str__(self: Section) -> str:
        return section_text(self)

    def __repr__(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self: Section) -> str:
        tables = "".join(table.to_html() for table in self.tables().values())
        return f"<h4>{html.escape(self.title)}</h4><p>{html.escape(self.verdict)}</p>{tables}"


@attrs.frozen(eq=False)
class TableSection(Displayed):
    """A lone table in the place of a section."""

    table: Table
    verdict: str = ""

    @property
    def title(self) -> str:
        return self.table.title

    def to_document(self) -> dict[str, Any]:
        rows = [[_value(cell) for cell in row] for row in self.table.rows]
        return {"columns": list(self.table.columns), "rows": rows}

    def tables(self) -> dict[str, Table]:
        return {"": self.table}


def as_section(result: Section | Table) -> Section:
    return TableSection(result) if isinstance(result, Table) else result
