"""Text to tree: a precedence-climbing parser for the part of R that formulas use."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from ergmkit.errors import InputError
from ergmkit.formula.syntax import INFIX, PREFIX, Call, Constant, Formula, Name, Node
from ergmkit.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH

# Typesetting curls quotes, and a word processor often curls both of a pair the same way.
SINGLE_CURLS, DOUBLE_CURLS = "\u2018\u2019", "\u201c\u201d\u201e"
TOKEN = re.compile(
    rf"""(?P<space>[\s\ufeff\u200b]+|\#[^\n]*|;(?=\s*(?:\#[^\n]*\s*)?\Z))
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    |(?P<name>(?:[^\W\d]|\.)[\w.]*|`[^`]+`)
    |(?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'
        |[{SINGLE_CURLS}][^{SINGLE_CURLS}']*[{SINGLE_CURLS}']|[{DOUBLE_CURLS}][^{DOUBLE_CURLS}"]*[{DOUBLE_CURLS}"])
    |(?P<symbol>%in%|%[nv]%|%>%|\|>|%/%|%%|\*\*|[=!<>]=|&&|\|\||[-+*/^:~!<>&|=,$()\[\]\u2212\u2013\u223c\u02dc\u2217])
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
SPELLINGS = {
    "|>": "%>%",
    "**": "^",
    "\u2212": "-",
    "\u2013": "-",
    "\u223c": "~",
    "\u02dc": "~",
    "\u2217": "*",
}
CONSTANTS = {
    **dict.fromkeys(["TRUE", "True", "true", "T"], True),
    **dict.fromkeys(["FALSE", "False", "false", "F"], False),
    **{"NULL": None, "None": None, "Inf": math.inf, "inf": math.inf, "NA": math.nan},
}
ASSIGNMENT = re.compile(r"[\w.]+\s*(?:<-|=(?!=))")
ESCAPES = {"n": "\n", "t": "\t"}


class Token(NamedTuple):
    kind: str
    """A symbol is its own kind."""
    start: int
    end: int


def parse(text: str) -> Formula:
    """The formula that `text` spells. A leading `~` or `net ~` is optional."""
    if not isinstance(text, str):
        raise InputError(f'a formula is text, such as "edges + triangle", not {type(text).__name__}.')
    if len(text) > MAX_FORMULA_LENGTH:
        raise InputError(f"the formula has {len(text):,} characters; the limit is {MAX_FORMULA_LENGTH:,}.")
    parser = Parser(text)
    if parser.next.kind == "end":
        raise InputError('the formula is empty. The simplest model is "edges".')
    if assigned := ASSIGNMENT.match(text, parser.next.start):
        parser.at = sum(token.start < assigned.end() for token in parser.tokens)
    node = parser.expression(0, 0)
    parser.expect("end", "'+'")
    if isinstance(node, Call) and node.name == "ergm":
        raise InputError(
            "give only the formula of this ergm() call. Its other arguments are options of the fit."
        )
    if isinstance(node, Call) and node.name in ("formula", "as.formula") and len(node.arguments) == 1:
        node = node.operands[0]
        if isinstance(node, Constant) and isinstance(node.value, str):
            return parse(node.value)
    return node if isinstance(node, Formula) else Formula(None, node, node.text)


def substituted(formula: Formula, texts: Mapping[str, str]) -> Formula:
    """The formula with a text in the place of each of these variables."""
    text, tokens = formula.text, _tokens(formula.text)
    for token, following in reversed(list(itertools.pairwise(tokens))):
        word = text[token.start : token.end]
        if token.kind == "name" and word in texts and following.kind not in ("=", "("):
            text = text[: token.start] + texts[word] + text[token.end :]
    return parse(text)


def _tokens(text: str) -> list[Token]:
    tokens = []
    for match in TOKEN.finditer(text):
        kind = SPELLINGS.get(match[0], match[0]) if match.lastgroup == "symbol" else str(match.lastgroup)
        if kind != "space":
            tokens.append(Token(kind, *match.span()))
    return [*tokens, Token("end", len(text), len(text))]


def _unquote(word: str) -> str:
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), word[1:-1], flags=re.DOTALL)


def _number(word: str) -> int | float:
    value = float(word.rstrip("L"))
    return int(value) if word.rstrip("L").isdigit() and value < 2**53 else value


class Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = _tokens(text)
        self.at = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def take(self) -> str:
        token = self.next
        self.at += 1
        return self.text[token.start : token.end]

    def since(self, start: int) -> str:
        return self.text[start : self.tokens[self.at - 1].end]

    def expect(self, kind: str, wanted: str) -> None:
        if self.next.kind != kind:
            raise self.error(wanted)
        self.at += 1

    def error(self, wanted: str) -> InputError:
        kind, start, end = self.next
        found, before = self.text[start:end][:40], " ".join(self.text[:start].split())[-40:]
        if kind == "end":
            return InputError(f"the formula ends after {before!r}, where {wanted} should follow.")
        line, column = self.text.count("\n", 0, start) + 1, start - self.text.rfind("\n", 0, start)
        place = f"line {line}, column {column}" if "\n" in self.text.strip() else f"character {start + 1}"
        if kind == "stray" and found in "'\"`" + SINGLE_CURLS + DOUBLE_CURLS:
            return InputError(f"the quote at {place} of the formula is never closed.")
        after = f" after {before!r}" if before else ""
        return InputError(f"expected {wanted}{after}, but found {found!r} at {place} of the formula.")

    def expression(self, loosest: int, depth: int) -> Node:
        """Read on while the operators bind more tightly than `loosest`."""
        start = self.next.start
        node = self.operand(depth)
        while INFIX.get(operator := self.next.kind, 0) > loosest:
            depth += 1
            operands = [node]
            while len(operands) == 1 or operator == self.next.kind == "+":
                self.at += 1
                operands.append(self.expression(INFIX[operator] - (operator == "^"), depth))
            if operator == "~":
                node = Formula(node, operands[1], self.since(start))
            elif operator == "%>%" and isinstance(piped := operands[1], Call):
                node = Call(piped.name, ((None, node), *piped.arguments), self.since(start))
            else:
                node = Call(operator, tuple((None, part) for part in operands), self.since(start))
        return node

    def operand(self, depth: int) -> Node:
        if depth > MAX_FORMULA_DEPTH:
            raise InputError(f"the formula is nested more than {MAX_FORMULA_DEPTH} deep.")
        kind, start, _ = self.next
        if kind not in ("number", "string", "name", "(", "[", *PREFIX):
            raise self.error("a term or a value")
        word = self.take()
        if kind in ("number", "string"):
            return Constant(_number(word) if kind == "number" else _unquote(word), word)
        if kind in PREFIX:
            inner = self.expression(PREFIX[kind], depth + 1)
            text = self.since(start)
            return Formula(None, inner, text) if kind == "~" else Call(kind, ((None, inner),), text)
        if kind == "[":
            return Call("c", self.arguments("]", depth), self.since(start))
        if kind == "(":
            inner = self.expression(0, depth + 1)
            self.expect(")", "')'")
            return Call("(", ((None, inner),), self.since(start))
        if self.next.kind == "(" and not word.startswith("`"):
            self.at += 1
            return Call(word, self.arguments(")", depth), self.since(start))
        return Constant(CONSTANTS[word], word) if word in CONSTANTS else self.member(word, start)

    def member(self, word: str, start: int) -> Name:
        """`covs$dist`, `covs[["dist"]]` and `net %n% "dist"` stand for `dist`, and `covs[[1]]` for itself."""
        word = word.strip("`")
        while True:
            ahead = [token.kind for token in self.tokens[self.at : self.at + 5]]
            indexed = ahead[:2] == ["[", "["] and ahead[3:] == ["]", "]"]
            if not (indexed or (ahead[0] in ("$", "%n%", "%v%") and ahead[1] in ("name", "string"))):
                return Name(word, self.since(start))
            kind, key = ahead[1 + indexed], [self.take() for _ in range(5 if indexed else 2)][1 + indexed]
            whole = indexed and kind != "string"
            word = self.since(start) if whole else _unquote(key) if kind == "string" else key.strip("`")

    def arguments(self, closing: str, depth: int) -> tuple[tuple[str | None, Node], ...]:
        found = []
        while self.next.kind != closing:
            keyword = None
            if self.next.kind in ("name", "string") and self.tokens[self.at + 1].kind == "=":
                keyword = self.take().strip("`'\"")
                self.at += 1
            found.append((keyword, self.expression(0, depth + 1)))
            if self.next.kind != closing:
                self.expect(",", f"',' or '{closing}'")
        self.at += 1
        return tuple(found)
