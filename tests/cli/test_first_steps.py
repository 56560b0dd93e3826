"""What a newcomer meets first: the help, a starter spec, and a report from Python."""

import json
import re

import pytest
import tomli
from doors import ergmkit

import ergmkit as ek


@pytest.fixture
def survey(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "advice.csv").write_text("Respondent,Adviser\nAnn,Bob\nBob,Cy\nCy,Ann\n")
    (tmp_path / "our staff.csv").write_text("Name,Team\nAnn,red\nBob,red\nCy,blue\nDee,blue\n")


def test_help_cuts_no_description_short():
    commands = ergmkit("--help").out.partition("Commands:")[2]
    assert "without fitting." in commands
    assert "..." not in commands


def test_init_takes_a_node_table_of_any_name(survey):
    spec = tomli.loads(ergmkit("init", "advice.csv", "--nodes", "our staff.csv").out)
    assert spec["network"]["nodes"] == "our staff.csv"
    assert "nodematch('Team')" in spec["model"]["formula"]


def test_init_says_how_to_give_the_option_that_it_asks_for(survey):
    refused = ergmkit("init", "advice.csv")
    assert refused.status == 2
    assert "header=true" in refused.err
    assert "--set" in refused.err
    assert ergmkit("init", "advice.csv", "--set", "header=true").status == 0


def test_a_report_from_python_gives_each_model_its_own_sections(tmp_path):
    net = ek.read_network(dataset="florentine_marriage")
    fits = {"null": ek.fit(net, "edges"), "wealth": ek.fit(net, "edges + nodecov('wealth')")}
    effects = {name: fit.odds_ratios() for name, fit in fits.items()}
    ek.write_report(fits, tmp_path, effects=effects)
    models = json.loads((tmp_path / "results.json").read_text())["models"]
    assert [len(model["effects"]["rows"]) for model in models] == [1, 2]
    with pytest.raises(ek.InputError, match="Did you mean 'wealth'"):
        ek.write_report(fits, tmp_path, effects={"welth": effects["wealth"]})
    with pytest.raises(ek.InputError, match="gof: a section is"):
        ek.write_report(fits, tmp_path, gof=fits["null"].gof)


def test_check_spells_flags_and_thousands_as_the_other_tables_do():
    text = str(ek.check(ek.read_network(dataset="sampson"), "nodecov(~cloisterville * 100.01)"))
    assert "FALSE (12), TRUE (6)" in text
    assert re.search(r"\d,\d{3}\.\d{3}", text)


def test_a_report_keeps_every_fit_and_seed(tmp_path):
    net = ek.read_network(dataset="florentine_marriage")
    fits = {"null": ek.fit(net, "edges", seed=7), "wealth": ek.fit(net, "edges + nodecov('wealth')", seed=9)}
    page = ek.write_report(fits, tmp_path, models=ek.table(fits), fit={"null": fits["null"].summary()})
    assert "with seeds 7, 9." in page.read_text(encoding="utf-8")
    assert ek.load(tmp_path, "null", network=net).params == fits["null"].params
    assert json.loads((tmp_path / "results.json").read_text())["models_"]["rows"][0][0] == "edges"
