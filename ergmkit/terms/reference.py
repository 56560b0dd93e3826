"""Help on terms, made from their docstrings and fields: `ergmkit terms` and the reference page."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Mapping

import attrs

from ergmkit.binding import KINDS
from ergmkit.contracts import Term
from ergmkit.formula import label
from ergmkit.formula.arguments import parameters
from ergmkit.terms.base import BuiltIn

Declaration = Callable[..., Term]

ARGUMENTS = {
    "a": "A dyad-independent term. Its statistics vary fastest.",
    "active": "Without levels, keep the pairs that are observed to have at least this many shared partners.",
    "alpha": "A power from 0 to 1 that damps further partners of one pair.",
    "attr": "A node attribute: 'Grade', c('Sex', 'Grade') or an expression such as ~log(wealth).",
    "attrname": "A name for the statistic in place of x.",
    "attrs": "A node attribute, or two joined by ~.",
    "b": "Another dyad-independent term.",
    "b1attr": "The attribute of mode 1.",
    "b1levels": "As levels, for mode 1.",
    "b2attr": "The attribute of mode 2, by default the same.",
    "b2levels": "As levels, for mode 2.",
    "base": "An older spelling: the positions to drop, or 0 for none.",
    "beta": "A power from 0 to 1 that damps further two-paths through one tie.",
    "by": "A node attribute, with statistics for each of its levels.",
    "cov": "A dyad covariate that weights each pair.",
    "cutoff": "How many counts a summary lists for an estimated decay. It has no effect on a fit.",
    "d": "One number or several, each a statistic.",
    "decay": "From 0 up. At 0 only the first counts; the larger it is, the more each further one adds.",
    "defaultweight": "The weight of a pair whose cov is 0, or of every pair if there is no cov.",
    "diff": "TRUE gives a statistic for each level.",
    "dir": "'t-h' is tail minus head, and 'h-t' the reverse.",
    "filter": "One dyad-independent statistic.",
    "fixed": "TRUE holds the first argument as given. FALSE estimates it, starting there.",
    "formula": "Terms, as in ~edges + triangle.",
    "formulas": "One formula, or several in c().",
    "from": "The least degree of each range.",
    "homophily": "TRUE counts only ties inside a level of by, and gives no statistic for each level.",
    "k": "One number of leaves or several, each a statistic.",
    "keep": "An older spelling of levels.",
    "label": "One name, or one for each statistic.",
    "lambda": "Above 0. The larger it is, the less the higher stars are discounted.",
    "levels": "The levels to count: positions, negative ones to drop, values in quotes, or TRUE for all.",
    "levels2": "The cells to count, chosen as levels are. They run column by column.",
    "mat": "A matrix with a row and a column for each level, or its name among the dyad covariates.",
    "nodes": "The nodes to count: positions, negative positions to drop, ids in quotes, or TRUE for all.",
    "pos": "'(' gives label(name); the others are 'prepend', 'append' and 'replace'.",
    "pow": "The power of each difference.",
    "reference": "The value of the level to leave out, in place of the first.",
    "rule": "A tie for either arc ('weak'), both ('strong'), earlier to later node ('upper') or the reverse.",
    "same": "A node attribute: only pairs inside a level count.",
    "semi": "TRUE ignores the direction of ties.",
    "sign.action": "'identity', 'abs', 'posonly' or 'negonly': what to keep of each difference.",
    "to": "One more than the greatest degree of each range.",
    "type": "If directed, which k are partners of (i, j): 'OTP' i->k->j, 'ITP' j->k->i, 'RTP' i<->k<->j, "
    "'OSP' i->k<-j or 'ISP' i<-k->j.",
    "which": "The statistics to hold, by position or by flags. By default all.",
    "x": "The name of a dyad covariate.",
}
"""What an argument of a built-in term means, unless its field has `metadata={"help": ...}`."""

HEADINGS = {
    "covariates": "Ties and covariates",
    "factors": "Levels and nodes",
    "degrees": "Degrees",
    "neighbours": "Neighbourhoods",
    "triangles": "Pairs, triangles and paths",
    "partners": "Shared partners",
    "triads": "Triad types",
    "bipartite": "Bipartite mixing",
    "operators": "Operators",
    "templates": "Repeated and tied terms",
    "subgraphs": "Operators on subgraphs",
    "projections": "Projections on one mode",
}


def _paragraphs(term: Declaration) -> list[str]:
    return [" ".join(part.split()) for part in inspect.cleandoc(term.__doc__ or "").split("\n\n") if part]


def _built_in(term: Declaration) -> type[BuiltIn] | None:
    return term if isinstance(term, type) and issubclass(term, BuiltIn) else None


def summary_line(term: Declaration) -> str:
    """The first sentence of the definition."""
    first = next(iter(_paragraphs(term)), "")
    sentence, stop, _ = first.replace("`", "").partition(". ")
    return sentence + stop.strip()


def _spelt(value: object) -> str:
    if isinstance(value, attrs.Factory):  # type: ignore[arg-type]
        return "..."
    if isinstance(value, tuple):
        return _spelt(value[0]) if len(value) == 1 else f"c({', '.join(map(_spelt, value))})"
    return repr(value) if isinstance(value, str) else label(value)


def signature(name: str, term: Declaration) -> str:
    parts = [
        word if parameter.default is attrs.NOTHING else f"{word}={_spelt(parameter.default)}"
        for word, parameter in parameters(term).items()
    ]
    return f"{name}({', '.join(parts)})" if parts else name


def _scope(term: Declaration) -> str:
    own = _built_in(term)
    if own is None:
        return ""
    aliases = own.aliases if own.side is (own.sides or (own.side,))[0] else ()
    also = f" Also spelt {', '.join(f'`{alias}`' for alias in aliases)}." if aliases else ""
    return f"Networks: {', '.join(KINDS[kind] for kind in own.networks)}.{also}"


def explain(name: str, term: Declaration) -> str:
    """The definition, the meaning of the sign and the arguments, as plain text."""
    shared = ARGUMENTS if _built_in(term) else {}
    known = parameters(term)
    width = max(map(len, known), default=0)
    arguments = [
        textwrap.fill(
            f"  {word:<{width}}  {parameter.help or shared.get(word, '')}",
            100,
            subsequent_indent=" " * (width + 4),
        )
        for word, parameter in known.items()
    ]
    text = [textwrap.fill(part.replace("`", ""), 100) for part in [*_paragraphs(term), _scope(term)]]
    return "\n\n".join(filter(None, [signature(name, term), *text, "\n".join(arguments)]))


def reference_page(terms: Mapping[str, type[BuiltIn]]) -> str:
    """The Markdown of docs/terms.md."""
    blocks = [
        "# Terms",
        "Names and arguments are those of R's ergm. [Formulas](formulas.md) covers the syntax, "
        "attributes and levels, and [Arguments](#arguments) the arguments that terms share. "
        "`ergmkit terms NAME` prints an entry.",
        "This page is generated from the terms: `python -m ergmkit.terms.reference > docs/terms.md`.",
    ]
    for module, heading in HEADINGS.items():
        blocks.append(f"## {heading}")
        for name, term in terms.items():
            if name == term.name and term.__module__.endswith(f".{module}"):
                own = [f"`{word}`: {field.help}" for word, field in parameters(term).items() if field.help]
                blocks += [
                    f"### {name}",
                    f"`{signature(name, term)}`",
                    *_paragraphs(term),
                    *own,
                    _scope(term),
                ]
    rows = [f"| `{word}` | {meaning} |" for word, meaning in ARGUMENTS.items()]
    table = "\n".join(["| Argument | Meaning |", "|---|---|", *rows]).replace("~", "\\~").replace("<", "\\<")
    return "\n\n".join([*blocks, "## Arguments", table]) + "\n"


if __name__ == "__main__":
    from ergmkit.terms import TERMS

    print(reference_page(TERMS), end="")
