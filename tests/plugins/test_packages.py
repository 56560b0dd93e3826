"""The packages under plugins/, both scaffolds and the guide's package, built and installed as users do."""

import hashlib
import json
import os
import re
import shutil

import pytest
from doors import ergmkit
from plugin_builds import ROOT, install, python, write_guides_package

SHIPPED = sorted(path.parent for path in (ROOT / "plugins").glob("*/pyproject.toml"))
SCAFFOLDS = {"in_python": [], "in-cython": ["--cython"]}
CONTRACTS = {1: "d64109a0c37f63eb"}
"""The hash of abi.pxd, without comments, for each number that it has had. Only ever add to this."""


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A folder with the sources, and in `site` the installed packages. Parallel workers share one."""
    folder = tmp_path_factory.getbasetemp()
    folder = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "plugins"
    folder.mkdir(exist_ok=True)
    fcntl = pytest.importorskip("fcntl")
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "site").exists():
            for name, options in SCAFFOLDS.items():
                assert ergmkit("new-plugin", folder / name, *options).status == 0
            for package in SHIPPED:
                products = shutil.ignore_patterns("build", "*.so", "*.egg-info")
                shutil.copytree(package, folder / package.name, ignore=products)
            write_guides_package(folder)
            sources = [path.parent for path in folder.glob("*/pyproject.toml")]
            install(sources, folder / "site", CFLAGS="-O0")
    return folder


def command(built, *arguments, first=()):
    return python("-m", "ergmkit", *arguments, path=[*first, built / "site"], cwd=built)


def test_every_plugin_is_listed_with_its_package(built):
    listed = command(built, "plugins")
    rows = {tuple(line.split()[:3]) for line in listed.stdout.splitlines()}
    assert listed.stderr == ""
    assert rows >= {
        ("term", "in_python", "ergmkit-in-python"),
        ("term", "in_cython", "ergmkit-in-cython"),
        ("term", "brokerage", "ergmkit-brokerage"),
        ("term", "different_term_transitivity", "ergmkit-citations"),
        ("dataset", "supreme-court", "ergmkit-citations"),
        ("estimator", "robbins-monro", "ergmkit-robbins-monro"),
        ("start", "shrunken-mple", "ergmkit-examples"),
        ("proposal", "both-ways", "ergmkit-examples"),
    }


def test_the_packages_pass_their_own_tests(built):
    tests = [package / "tests" for package in [*SHIPPED, *(built / name for name in SCAFFOLDS)]]
    finished = python(
        "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests, path=[built / "site"], cwd=built
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr


@pytest.mark.parametrize(
    ("name", "built_in"),
    [("in_python", "transitiveties"), ("in-cython", "transitiveties"), ("fast_gwesp", "gwesp(0.5, TRUE)")],
)
def test_a_new_package_fits_from_its_spec_like_the_built_in_term(built, name, built_in):
    spec = built / name / "spec.toml"
    finished = command(built, "run", spec, "--json")
    assert finished.returncode == 0, finished.stderr
    document = json.loads(finished.stdout)
    other = spec.with_name("built-in.toml")
    other.write_text(spec.read_text().replace(name.replace("-", "_"), built_in))
    mine, theirs = document["models"][0], ergmkit("run", other, "--json").document["models"][0]
    assert list(mine["statistics"].values()) == pytest.approx(list(theirs["statistics"].values()))
    assert mine["fit"]["params"] == pytest.approx(
        theirs["fit"]["params"], abs=0.3 * min(theirs["fit"]["bse"])
    )
    assert document["plugins"][f"ergmkit-{name.replace('_', '-')}"] == "0.1.0"


def test_check_term_finds_installed_terms(built):
    finished = command(built, "check-term", "in_cython(2) + fast_gwesp(0.25)")
    assert finished.stdout.count("matches its direct count") == 2, finished.stderr


def test_a_failed_bounds_check_in_a_kernel_is_reported(built):
    code = """if True:
        import numpy as np
        from ergmkit.testing import check_term
        from ergmkit_fast_gwesp import FastGwesp
        class Short(FastGwesp):
            def weights(self, partners):
                return np.zeros(1 if partners.ndim == 1 else partners.shape)
        check_term(Short)
    """
    message = python("-c", code, path=[built / "site"]).stderr.partition("AssertionError")[2]
    assert "Short fails its check: it raised IndexError" in message
    assert re.search(r"ties:  \d - \d, \d - \d\n", message)


def test_a_plugin_built_for_another_contract_is_refused_and_stops_no_other(built, tmp_path):
    stale = shutil.copytree(built / "site" / "ergmkit_in_cython", tmp_path / "ergmkit_in_cython")
    for module in stale.glob("*.so"):
        module.write_bytes(re.sub(rb"ErgmkitAbi\d", b"ErgmkitAbi0", module.read_bytes()))
    refused = command(built, "run", "in-cython/spec.toml", first=[tmp_path])
    assert refused.returncode == 2
    assert "rebuild plugin ergmkit-in-cython" in refused.stderr
    assert command(built, "check-term", "fast_gwesp", first=[tmp_path]).returncode == 0


def test_the_compiled_contract_changes_only_with_its_number():
    text = (ROOT / "ergmkit" / "abi.pxd").read_text(encoding="utf-8")
    code = " ".join(re.sub(r"#(?: .*)?$", "", text, flags=re.MULTILINE).split())
    number = int(re.search(r"class ErgmkitAbi(\d+)", text)[1])
    digest = hashlib.sha256(code.encode()).hexdigest()[:16]
    assert CONTRACTS.get(number) == digest, f"Raise the number of ErgmkitAbi, and list it with {digest}."


@pytest.mark.parametrize(
    ("name", "words"),
    [("edges", "already has a term"), ("2stars", "cannot name"), ("a b", "cannot name"), ("if", "reserved")],
)
def test_a_bad_name_for_a_plugin_is_refused(name, words, tmp_path):
    finished = ergmkit("new-plugin", tmp_path / name)
    assert (finished.status, list(tmp_path.iterdir())) == (2, [])
    assert words in finished.err


def test_a_new_plugin_never_overwrites_a_folder(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "README.md").write_text("kept")
    assert "already exists" in ergmkit("new-plugin", tmp_path / "mine").err
    assert (tmp_path / "mine" / "README.md").read_text() == "kept"
