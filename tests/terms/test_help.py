"""The help on terms, and the page that is made from it."""

from pathlib import Path

import attrs
import pytest

from ergmkit.contracts import Term
from ergmkit.formula.arguments import parameters
from ergmkit.terms import TERMS
from ergmkit.terms.reference import ARGUMENTS, explain, reference_page, summary_line


def test_the_page_is_current():
    page = (Path(__file__).parents[2] / "docs" / "terms.md").read_text(encoding="utf-8")
    assert page == reference_page(TERMS), "run: python -m ergmkit.terms.reference > docs/terms.md"
    assert all(f"### {name}\n" in page or f"`{name}`" in page for name in TERMS)


@pytest.mark.parametrize("name", TERMS)
def test_every_term_explains_its_sign_and_its_arguments(name):
    text = " ".join(explain(name, TERMS[name]).split())
    assert " positive " in text
    assert "{" not in text
    assert summary_line(TERMS[name]).endswith(".")
    for word, parameter in parameters(TERMS[name]).items():
        assert f"{word} {parameter.help or ARGUMENTS[word]}" in text


def test_a_plugin_is_explained_in_its_own_words():
    @attrs.frozen
    class Near(Term):
        """Ties between close nodes. They are counted once."""

        d: float = 2.0
        unit: str = attrs.field(default="km", metadata={"help": "The unit of d."})

    assert summary_line(Near) == "Ties between close nodes."
    assert explain("near", Near).startswith("near(d=2, unit='km')\n")
    assert "The unit of d." in explain("near", Near)
    assert ARGUMENTS["d"] not in explain("near", Near)
