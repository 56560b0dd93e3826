"""Entry points, with packages that are only a module and its metadata."""

import importlib.metadata
import sys

import pytest

import ergmkit as ek
from ergmkit import registry

TERM = """
import ergmkit as ek

@ek.term(name="twin", compile=False)
def change(graph, i, j):
    return 1

@ek.hookimpl
def ergmkit_terms():
    return {"twin": change}
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    def loaded(**modules):
        for name, code in modules.items():
            (tmp_path / f"{name}.py").write_text(code)
            (info := tmp_path / f"{name}-1.0.dist-info").mkdir()
            (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
            (info / "entry_points.txt").write_text(f"[ergmkit]\n{name} = {name}\n")
        monkeypatch.syspath_prepend(tmp_path)
        found = importlib.metadata.entry_points(group="ergmkit")
        entries = [found[name] for name in modules]
        monkeypatch.setattr(registry, "_entry_points", lambda: entries)
        fresh = registry.Registry()
        fresh.add_installed(entries)
        for name in modules:
            sys.modules.pop(name, None)
        return fresh

    return loaded


def test_a_broken_plugin_does_not_stop_the_others(load):
    found = load(broken="1 / 0", quitting="raise SystemExit", hookless="", sound=TERM)
    assert list(found.terms.claims["twin"]) == [registry.Package("sound", "1.0")]
    assert set(found.failures) == {"broken", "quitting", "hookless"}
    assert "twin" not in registry.default_registry().terms
    with pytest.raises(ek.InputError, match="broken did not load: ZeroDivisionError"):
        found.terms.find("absent")


def test_a_name_in_two_packages_is_an_error_that_names_both(load):
    with pytest.raises(ek.InputError, match="both first and second"):
        load(first=TERM, second=TERM).terms.find("twin")


def test_a_script_may_replace_its_own_term_but_no_other():
    network = ek.read_network(dataset="karate")
    for value in (1, 2):
        ek.term(lambda graph, i, j, value=value: value, name="mine", compile=False)
        assert ek.statistics(network, "mine") == {"mine": 78 * value}
    with pytest.raises(ek.InputError, match="both ergmkit and this script"):
        ek.term(lambda graph, i, j: 1, name="edges")
