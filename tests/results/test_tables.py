"""Numbers keep their digits, and text stays text, in every form of a table."""

import csv
import math

import numpy as np
import pytest

import ergmkit as ek
from ergmkit.presentation import Table, format_number, wrapped

NAMES = ["<script>", "a_b&c", "=1+1", "a|b", "two\nlines", "\x1b[2Jred", "50% #1 $x$ {~^\\}", "@SUM(1)"]
TABLE = Table("<b>", ["Name", "-x"], [[name, -1.5] for name in NAMES], "<i>")


@pytest.mark.parametrize("decimals", [2, 3, 4])
def test_every_number_shows_two_digits(decimals):
    for value in -np.geomspace(1e-15, 1e15, 997):
        text = format_number(value, decimals)
        assert float(text.replace(",", "")) == pytest.approx(value, rel=0.05, abs=0)
        assert not text.startswith("-0.0000")
        assert len(text) <= 14


def test_undefined_and_infinite_numbers():
    assert [format_number(value) for value in (None, math.nan, -math.inf, 1234)] == ["", "", "-inf", "1,234"]


def test_a_tiny_coefficient_is_printed_with_its_digits():
    net = ek.read_network(dataset="florentine_marriage")
    plain, scaled = (ek.fit(net, f"edges + nodecov(~wealth * {scale})") for scale in (1, 1e6))
    for table in (scaled.summary(), ek.table(scaled)):
        assert f"{plain.params[1] / 1e6:.2e}" in table.to_text()
        assert "0.0000" not in table.to_text()
    assert r"\times10^{-8}" in scaled.summary().to_latex()


def test_text_and_markdown_keep_a_row_to_a_line():
    assert len(TABLE.to_text().splitlines()) == len(NAMES) + 6
    assert "\x1b" not in TABLE.to_text() + wrapped(NAMES[5])
    rows = [line for line in TABLE.to_markdown().splitlines() if line.startswith("|")]
    assert [row.replace(r"\|", "").count("|") for row in rows] == [3] * (len(NAMES) + 2)


def test_jupyter_gets_escaped_html():
    page = TABLE._repr_html_()
    assert not [tag for tag in ("<script>", "<b>", "<i>") if tag in page]
    assert "a_b&amp;c" in page


def test_csv_guards_text_but_not_numbers():
    head, *rows = csv.reader(TABLE.to_csv().splitlines(keepends=True))
    assert head == ["Name", "'-x"]
    assert rows == [["'" * (name[0] in "=@") + name, "-1.5"] for name in NAMES]


def test_a_frame_holds_the_cells_as_they_are():
    assert TABLE.to_frame().to_dict("list") == {"Name": NAMES, "-x": [-1.5] * len(NAMES)}
