"""The words and numbers of Pajek and UCINET files."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

from ergmkit.arrays import FloatArray
from ergmkit.errors import InputError
from ergmkit.network.cells import Notation, tidy


def split_words(line: str, separators: str = "") -> list[str]:
    """Split at spaces and `separators`, except between quotes."""
    if '"' not in line and not any(mark in line for mark in separators):
        return line.split()
    found = re.findall(rf'"((?:[^"\\\n]|\\.)*+)"|([^\s{separators}]+)', line)
    return [tidy(quoted.replace('\\"', '"') or bare) for quoted, bare in found]


def whole_number(word: str, what: str) -> int:
    if not (word.isascii() and word.isdigit()) or len(word) > 18:
        raise InputError(f"{what} must be a whole number, not {word[:40]!r}.")
    return int(word)


def node_number(word: str, count: int) -> int:
    """From 0, for a node that the file numbers from 1."""
    number = whole_number(word, "a node's number")
    if not 1 <= number <= count:
        raise InputError(f"there is no node {number}: they are numbered from 1 to {count}.")
    return number - 1


def numbers_in(words: Sequence[str], notation: Notation) -> FloatArray:
    distinct = list(dict.fromkeys(words))
    values = notation.numbers(distinct)
    if values is None:
        odd = next((word for word in distinct if notation.numbers([word]) is None), distinct[-1])
        raise InputError(f"{odd[:40]!r} is not a number.")
    values[values >= 1e37] = math.nan  # UCINET's code for a missing value.
    by_word = dict(zip(distinct, values.tolist(), strict=True))
    return np.fromiter(map(by_word.__getitem__, words), float, len(words))
