"""Text files with a delimiter between their cells, as grids."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from itertools import islice

import attrs

from ergmkit.errors import InputError
from ergmkit.network.cells import tidy
from ergmkit.network.grid import TOP_ROWS, Grid, HeaderTest, grid_of
from ergmkit.network.reading import Reading

_ANY_COMMENT = re.compile(r"^[ \t]*[#%].*|[ \t]#[ \t][^\"\n]*+$", re.MULTILINE)
_NETWORKX_DATA = re.compile(r" \{(?:'.*)?\}$", re.MULTILINE)
_NETWORKX_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")


def text_grid(text: str, suffix: str, reading: Reading, is_header: HeaderTest) -> Grid:
    """The grid of a file with commas, semicolons, tabs, bars or spaces between its cells."""
    declared = re.match(r'"?sep=(.)"?[,;]*(?=\n)', text)
    if declared:
        text = text[declared.end() :]
    delimiter = reading.delimiter or (declared[1] if declared else _delimiter(text, suffix, is_header))
    if len(delimiter) != 1 or delimiter in '"\n\r':
        raise InputError(f'delimiter must be one character, such as ";" or " ", not {delimiter!r}.')
    mark = re.escape(delimiter)
    comments = ""
    if "#" in text or "%" in text:
        # Where cells are delimited, "#tag,#other" is a row and "# a remark" is not.
        pattern = re.compile(rf"^ *[#%](?:[ #%].*|[^{mark}\n]*+$)", re.MULTILINE)
        pattern = _ANY_COMMENT if delimiter == " " else pattern
        comments = "\n".join(match[0] for match in islice(pattern.finditer(text), TOP_ROWS))
        text = pattern.sub("", text)
    if delimiter == " ":
        text = text.replace("\t", " ").replace("\u00a0", " ")
        text = _NETWORKX_DATA.sub(_networkx_weight, text) if "}" in text else text
    elif '" ' in text:
        text = re.sub(rf'" ++(?={mark}|\n|$)', '"', text)
    lines = map(str.strip, io.StringIO(text)) if delimiter == " " else io.StringIO(text)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return attrs.evolve(grid_of(reader, reading, is_header, delimiter), comments=comments)
    except csv.Error as error:
        raise InputError(
            f"line {reader.line_num}: {error}. Look for a stray quotation mark on or above that line."
        ) from None


def _networkx_weight(data: re.Match[str]) -> str:
    """networkx ends each line of an edge list with a dictionary."""
    weight = _NETWORKX_WEIGHT.search(data[0])
    return f" {weight[1] if weight else 1}"


def _delimiter(text: str, suffix: str, is_header: HeaderTest) -> str:
    lines = (line for line in re.finditer(r".+", text) if not re.match(r"\s*(?:[#%]|$)", line[0]))
    sample = [line[0] for line in islice(lines, 60)] or text[:10_000].splitlines()
    sample = [re.sub(r'"[^"]*"', "q", _NETWORKX_DATA.sub("", line)) for line in sample]
    for line in sample[:TOP_ROWS]:
        if not re.search("[\t;|,]", line) and is_header([tidy(line)]):
            return ","  # One column, whose cells may hold spaces.
        for mark in "\t;|,":
            if mark in line and is_header([tidy(cell) for cell in line.split(mark)]):
                return mark
    lines_with = {mark: sum(mark in line for line in sample) for mark in "\t;|,"}
    best = max(lines_with, key=lines_with.__getitem__)
    if 2 * lines_with[best] < len(sample) or not sample:
        return " "
    if suffix not in (".csv", ".tsv"):
        if best == "," and all(re.fullmatch(r"\s*[^\s,]+\s+[^\s,]+(\s+-?\d+(,\d+)?)+\s*", x) for x in sample):
            return " "  # The commas are decimal marks.
        tabs = Counter(line.count("\t") for line in sample if len(line.split()) > 1)
        cells = Counter(len(line.split()) for line in sample)
        if best == "\t" and len(tabs) > 1 and len(cells) == 1:
            return " "  # Columns lined up by eye.
    return best
