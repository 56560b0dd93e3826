"""Specs as people type and save them."""

import random

import pytest
from doors import MODEL, NETWORK, ergmkit, write_spec

from ergmkit import InputError
from ergmkit.spec import read_spec

CLEAN = "seed = 3\n" + NETWORK + MODEL


def resolved(folder, text):
    return read_spec(write_spec(folder, text)).to_document()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \t\n\n  ").rstrip(),
        "# Freundschaft in Zürich\n" + CLEAN,
        CLEAN.replace('"nodes.csv"', r'".\nodes.csv"').replace('"edges.csv"', r'".\edges.csv"'),
        CLEAN.replace('"nodes.csv"', r'".\\nodes.csv"').replace('"edges.csv"', r"'.\edges.csv'"),
        CLEAN.replace('"edges.csv"', r'"Users\..\edges.csv"'),
        CLEAN.replace('"edges.csv"', r'"\u0065dges.csv"'),
        CLEAN.replace('"edges.csv"', '"edges.csv "'),
        CLEAN.replace("3", "3.0"),
        CLEAN.replace(" = ", "\u00a0=\u00a0").replace("\n", "\n\u00a0"),
        CLEAN.replace("formula = \"edges + nodematch('g')\"", "terms = ['edges', \"nodematch('g')\"]"),
    ],
)
def test_other_spellings_mean_the_same(tmp_path, text):
    assert resolved(tmp_path, text) == resolved(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("false", "FALSE"), ["line 5", "lower case"]),
        (CLEAN.replace('"edges.csv"', "“edges.csv”"), ["line 3", "curled"]),
        (CLEAN.replace('"edges.csv"', "edges.csv"), ["line 3", "in quotes"]),
        (CLEAN.replace("seed = 3", "seed\u200b= 3"), ["line 1", "invisible"]),
        (f"```toml\n{CLEAN}```", ["line 1", "Markdown"]),
        (CLEAN.replace("seed = 3", "seed: 3"), ["key = value"]),
        (CLEAN.replace("'g'", '"g"'), ["line 7", "single ones"]),
        (CLEAN.replace("edges + ", "edges +\n"), ["line 7", '"""']),
        (CLEAN + "offset_coef = c(1, 2)", ["square brackets"]),
        (CLEAN + "offset_coef = [-Inf]", ["-inf"]),
        (CLEAN + "[fit]\nprecision = 0,05", ["decimal point"]),
        (CLEAN + MODEL, ["line 8", "[models.first]"]),
        (CLEAN.encode("utf-16"), ["UTF-8"]),
        (CLEAN.encode("utf-16-le"), ["UTF-8"]),
        ((CLEAN + "# Zürich").encode("cp1252"), ["line 8", "UTF-8"]),
        (CLEAN.replace("formula", "fromula"), ["model", "Did you mean 'formula'"]),
        (CLEAN.replace("[network]", "[Network]"), ["Did you mean 'network'"]),
        (NETWORK + MODEL + "seed = 3", ["top of the spec"]),
        (CLEAN + "estimator = 'mple'", ["under [fit]"]),
        (CLEAN + "[fit]\nthreads = 2", ["under [compute]"]),
        (CLEAN + "[fit]\nestimator = 'mcmel'", ["fit", "Did you mean 'mcmle'"]),
        (CLEAN + "[fit]\nprecision = 0", ["precision must be above 0"]),
        (CLEAN + "[fit]\nprecision = nan", ["precision must be a number"]),
        (CLEAN + "[fit]\ntime_limit = '10 min'", ["time_limit must be a number"]),
        (CLEAN + "[fit]\nstart = [1, 2, 3]", ["3", "2", "nodematch.g"]),
        (CLEAN + "[compute]\nthreads = 0", ["threads must be above 0"]),
        (CLEAN + "[simulate]\nnsim = 3", ["simulate", "unknown key 'nsim'"]),
        (CLEAN + "terms = ['edges']", ["not both"]),
        (CLEAN + "target_stats = [1]", ["target_stats needs 2 values"]),
        (CLEAN.replace("3", "-3"), ["seed must be 0 or more"]),
        (CLEAN.replace("false", '"no"'), ["directed must be true or false"]),
        (CLEAN.replace("[model]", "[[model]]"), ["[models.first]"]),
        (CLEAN.replace("[model]", "[model.a]"), ["with an s"]),
        (CLEAN.replace("[model]", "[models]"), ["[models.NAME]"]),
        (CLEAN.replace("edges.csv", "ties.csv"), ["network", "ties.csv"]),
        ("fit = false\n" + CLEAN + "[simulate]", ["needs an estimate"]),
        (NETWORK, ["needs a [model]"]),
        ("", ["needs a [network]"]),
    ],
)
def test_a_slip_is_named(tmp_path, text, words):
    done = ergmkit("run", write_spec(tmp_path, text))
    assert (done.status, done.out) == (2, "")
    assert [word for word in ["spec.toml", *words] if word not in done.err] == [], done.err


@pytest.mark.parametrize("name", ["edges", "ties.csv", "nodes.2020", "raw.csv.gz", "b é.xlsx", "uv.txt"])
def test_a_backslash_in_a_path_is_never_an_escape(tmp_path, name):
    network = resolved(tmp_path, CLEAN.replace("edges.csv", f"..\\{tmp_path.name}\\new\\{name}"))["network"]
    assert network["file"] == str(tmp_path.resolve() / "new" / name)


def test_a_data_file_in_the_place_of_a_spec_points_to_init(tmp_path):
    write_spec(tmp_path)
    assert "ergmkit init" in ergmkit("run", tmp_path / "edges.csv").err


def test_a_model_may_override_the_shared_fit_table(tmp_path):
    text = "[fit]\nprecision = 0.1\n[models.a]\nformula = 'edges'\n[models.b]\nformula = 'edges'\n"
    models = resolved(tmp_path, NETWORK + text + "fit.estimator = 'mple'")["models"]
    assert [(m["fit"]["estimator"]["name"], m["fit"]["precision"]) for m in models.values()] == [
        ("mcmle", 0.1),
        ("mple", 0.1),
    ]


def test_any_value_under_any_key_is_read_or_refused(tmp_path):
    rng = random.Random(1)
    values = ["1", "-1.5", "inf", "nan", "true", "false", '""', '"mple"', "[]", "[1, 'a']", "[[1]]", "{}"]
    values += ["{ name = 1 }", "{ name = 'mple', x = 1 }", "{ a = { b = 1 } }", "2020-01-01", '"a\\u0000b"']
    keys = ["seed", "network", "network.file", "network.nodes", "network.dyad_covariates", "network.missing"]
    keys += ["model", "models", "models.x", "model.formula", "model.terms", "model.offset_coef", "model.fit"]
    keys += ["model.constraints", "model.target_stats", "fit", "fit.start", "fit.estimator", "fit.proposal"]
    keys += ["fit.time_limit", "simulate", "simulate.params", "anneal", "compute", "compute.threads"]
    base = {"network.file": "'edges.csv'", "network.directed": "false", "model.formula": "'edges'"}
    statuses = set()
    for _ in range(300):
        key = rng.choice(keys)
        lines = {k: v for k, v in base.items() if not k.startswith(key + ".")} | {key: rng.choice(values)}
        text = "\n".join(f"{k} = {v}" for k, v in lines.items())
        statuses.add(ergmkit("check", write_spec(tmp_path, text)).status)
    assert statuses == {0, 2}


def test_a_missing_spec_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"cannot read the spec .*absent\.toml"):
        read_spec(tmp_path / "absent.toml")


def test_a_path_may_start_at_the_data_folder(tmp_path, monkeypatch):
    write_spec(tmp_path)
    (tmp_path / "elsewhere").mkdir()
    spec = tmp_path / "elsewhere" / "spec.toml"
    spec.write_text(
        CLEAN.replace('= "edges.csv', '= "$ERGMKIT_DATA/edges.csv').replace("nodes.csv", "../nodes.csv")
    )
    monkeypatch.setenv("ERGMKIT_DATA", str(tmp_path))
    assert ergmkit("run", spec, "--json").document["network"]["n_edges"] == 7
    monkeypatch.delenv("ERGMKIT_DATA")
    assert "ERGMKIT_DATA, which is not set" in ergmkit("run", spec).err
