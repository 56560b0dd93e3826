"""The manual covers every page, public name, key and limit."""

import re
from pathlib import Path

import ergmkit as ek
from ergmkit import limits
from ergmkit.options import options_of
from ergmkit.results import FitOptions, ModelOptions
from ergmkit.spec.records import Compute
from ergmkit.spec.steps import STEPS
from ergmkit.studies import KEYS

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"^\| \[.*\]\(docs/(\S+)\) \|", page("README.md"), re.MULTILINE))
    assert {path.name for path in (ROOT / "docs").glob("*.md")} - listed == set()


def test_every_public_name_is_described():
    assert set(ek.__all__) - set(re.findall(r"`ek\.(\w+)", page("docs/api.md"))) == set()


def test_every_key_is_described():
    keys = {
        key for table in (ek.read_network, ModelOptions, FitOptions, Compute) for key in options_of(table)
    }
    keys |= {key for name, step in STEPS.items() if name != "study" for key in step.keys} | set(STEPS)
    assert keys - set(re.findall(r"`\[?(\w+)\]?`", page("docs/spec.md"))) == set()
    assert set(KEYS) - set(re.findall(r"`(\w+)`", page("docs/studies.md"))) == set()


def test_every_limit_is_stated_with_its_value():
    rows = re.findall(r"\| ([\d,.e]+) \| `(\w+)` \|", page("docs/limits.md"))
    stated = {name: float(value.replace(",", "")) for value, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
