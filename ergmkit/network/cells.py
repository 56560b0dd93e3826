"""What a cell means: an id, a number, a missing value or text."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from ergmkit import limits
from ergmkit.arrays import BoolArray, FloatArray, IntArray
from ergmkit.errors import InputError
from ergmkit.network.network import Attribute

_SPREADSHEET_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
MISSING = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "<NA>"}) | _SPREADSHEET_ERRORS
_MISSING_NUMBER = frozenset({".", "-", "–", "?", "na", "None", "null", "n.a."})
"""These are missing values only among numbers: among words they may be levels."""
_TRUTH = {"true": 1.0, "false": 0.0}
_OTHER_MARK = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?|inf(?:inity)?"
        rf"|[1-9]\d{{0,2}}(?:[{other} '\u2019]\d{{3}})+(?:[{mark}]\d*)?)",
        re.ASCII | re.IGNORECASE,
    ).fullmatch
    for mark, other in _OTHER_MARK.items()
}
_TO_PLAIN = {mark: str.maketrans(f"{mark}−", ".-", f"{other} '\u2019") for mark, other in _OTHER_MARK.items()}
_CODE = re.compile(r"0\d+|\d{16,}").fullmatch
"""Digits that a number would not keep."""
_WHOLE = re.compile(r"-?\d+(?:\.0+)?|\d(?:\.\d+)?[eE]\+[01]\d", re.ASCII).fullmatch
FORMULA_STARTS = ("=", "+", "-", "@")
_QUOTED_FORMULA = tuple("'" + start for start in FORMULA_STARTS)
_FULL_WIDTH = {code + 0xFEE0: code for code in b"0123456789+-.,"}
_INVISIBLE = str.maketrans("\u00a0\u202f", "  ", "\u200b")


def tidy(word: str) -> str:
    """Without stray spaces, or the apostrophe that keeps a spreadsheet from running it."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word.translate(_INVISIBLE))
        narrow = word.translate(_FULL_WIDTH)
        word = narrow if is_number(narrow) else word
    word = word.strip()
    return word[1:] if word.startswith(_QUOTED_FORMULA) else word


def lookalikes(words: Iterable[str], things: str) -> list[str]:
    """A note if two words may be one, typed in two ways. Only the user can tell whether Ann is ANN."""
    first: dict[str, str] = {}
    for word in words:
        twin = first.setdefault(unicodedata.normalize("NFKC", word).casefold().strip(".").lstrip("0"), word)
        if twin != word:
            return [f"Some {things} look alike but count as different, such as {twin!r} and {word!r}."]
    return []


def is_number(word: str) -> bool:
    return bool(_NUMBER["."](word) or _NUMBER[","](word))


def text_of(value: Any) -> str:
    """A value in memory as a file would spell it."""
    if isinstance(value, str):
        return str(value)
    if value is None:
        return ""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return "NA"
        return str(int(value)) if float(value).is_integer() and abs(float(value)) < 1e18 else str(value)
    return str(value)


def as_ids(words: list[str]) -> list[str]:
    """Ids stay text, except that among whole numbers pandas writes 7.0 and R writes 1e+05."""
    joined = "".join(words)
    if ("." in joined or "+" in joined) and all(_WHOLE(word) or word in MISSING for word in words):
        return [text_of(float(word)) if "+" in word else word.partition(".")[0] for word in words]
    return words


@attrs.frozen(slots=False)
class Notation:
    """How one file writes its numbers and missing values."""

    decimal: str | None = None
    na: Collection[str] | None = None
    delimiter: str = ""
    all_words: Sequence[str] = ()

    @cached_property
    def missing_words(self) -> frozenset[str]:
        return MISSING if self.na is None else frozenset(("", *self.na))

    @cached_property
    def _gaps(self) -> frozenset[str]:
        return self.missing_words | _MISSING_NUMBER

    def is_gap(self, word: str) -> bool:
        """Whether a word among numbers stands for a missing one."""
        return word in self._gaps

    def is_value(self, word: str) -> bool:
        return is_number(word) or self.is_gap(word) or word.lower() in _TRUTH

    def numbers(self, words: Sequence[str]) -> FloatArray | None:
        """NaN for a missing value. None unless all words are numbers with one decimal mark."""
        gaps = self._gaps
        present = [word for word in words if word not in gaps]
        if present and all(word.lower() in _TRUTH for word in present):
            return np.array([_TRUTH.get(word.lower(), math.nan) for word in words])
        if self.decimal != "," and _are_plain(present):
            with suppress(ValueError):
                return np.array([math.nan if word in gaps else float(word) for word in words])
        marks = [mark for mark in self.decimal or ".," if all(map(_NUMBER[mark], present))]
        if not marks:
            return None
        doubtful = next((word for word in present if "." in word or "," in word), None)
        plain = _TO_PLAIN[self._settle(doubtful) if doubtful and len(marks) == 2 else marks[0]]
        return np.array([math.nan if word in gaps else float(word.translate(plain)) for word in words])

    @cached_property
    def _marks_elsewhere(self) -> set[str]:
        found = ([mark for mark, matches in _NUMBER.items() if matches(word)] for word in self.all_words)
        return {marks[0] for marks in found if len(marks) == 1}

    def _settle(self, word: str) -> str:
        """The decimal mark, where a column holds only numbers such as 1,234."""
        usual = "," if self.delimiter == ";" else "."
        if usual in word and self._marks_elsewhere != {_OTHER_MARK[usual]}:
            return usual
        if len(self._marks_elsewhere) == 1:
            return next(iter(self._marks_elsewhere))
        raise InputError(
            f'{word} may be a decimal or in the thousands. Say which with decimal="." or decimal=",".'
        )

    def attribute(self, words: list[str], codes: IntArray) -> Attribute:
        """The attribute whose values are `words[codes]`, in the narrowest type that loses nothing."""
        values = None if any(map(_CODE, words)) else self.numbers(words)
        if values is None or np.isnan(values).all():
            missing = np.array([word in self.missing_words for word in words], dtype=bool)
            return _text_attribute(words, missing, codes)
        missing = np.isnan(values)
        values[missing] = 0
        if words[int(missing.argmin())].lower() in _TRUTH:
            return Attribute(values.astype(bool)[codes], missing[codes])
        return Attribute(_narrowed(values)[codes], missing[codes])


def _are_plain(words: list[str]) -> bool:
    """The quick test for the usual column: digits and points, and some word that is unlike 1.234."""
    joined = " ".join(words)
    if re.search(r"[^-+0-9.eE ]", joined):
        return False
    return "." not in joined or re.search(r"\.(?:\d{4}|\d{1,2}\b)", joined) is not None


def _narrowed(values: FloatArray) -> Any:
    whole = (np.abs(values) < 2**53).all() and (values == np.trunc(values)).all()
    return values.astype(np.int64) if whole else values


def _text_attribute(words: list[str], missing: BoolArray, codes: IntArray) -> Attribute:
    longest = max(map(len, words), default=0)
    limits.check_limit(longest * len(codes), limits.MAX_MATRIX_CELLS, "characters (nodes × longest value)")
    return Attribute(np.where(missing, "", np.array(words, dtype=str))[codes], missing[codes])


def attribute_of(values: Iterable[Any], order: Sequence[Any] | None = None) -> Attribute:
    """The attribute for values that have types already. None, NaN and empty text are missing."""
    items = [value.item() if isinstance(value, np.number | np.bool_) else value for value in values]
    missing = np.array([not isinstance(item, int) and _is_absent(item) for item in items], dtype=bool)
    present = [item for item, absent in zip(items, missing, strict=True) if not absent]
    kinds = set(map(type, present))
    if (
        present
        and kinds <= {bool, int, float}
        and not any(type(x) is int and abs(x) > 2**53 for x in present)
    ):
        numbers = np.zeros(len(items))
        numbers[~missing] = present
        found = Attribute(numbers.astype(bool) if kinds == {bool} else _narrowed(numbers), missing)
    else:
        found = _text_attribute([tidy(text_of(item)) for item in items], missing, np.arange(len(items)))
    return found if order is None else with_order(found, order)


def _is_absent(item: Any) -> bool:
    if isinstance(item, str):
        return not item.strip()
    return item is None or (isinstance(item, float) and math.isnan(item))


def levels_of(attribute: Attribute) -> list[Any]:
    """The values that occur, in order."""
    found: list[Any] = np.unique(attribute.values[~attribute.missing]).tolist()
    occurring = set(found)
    return found if attribute.order is None else [level for level in attribute.order if level in occurring]


def with_order(attribute: Attribute, order: Sequence[Any]) -> Attribute:
    """The attribute as an ordered category. Levels that no node has are left out."""
    if isinstance(order, str) or not isinstance(order, Iterable):
        raise InputError("the order must be a list of levels.")
    found = {text_of(level): level for level in levels_of(attribute)}
    ranked = tuple(found.pop(word) for word in (tidy(text_of(level)) for level in order) if word in found)
    if found:
        raise InputError(f"the order lacks the level {next(iter(found))!r}.")
    return attrs.evolve(attribute, order=ranked)


def texts_of(attribute: Attribute) -> list[str]:
    """Each node's value as text, empty where it is missing."""
    return list(map(text_of, attribute.tolist()))
