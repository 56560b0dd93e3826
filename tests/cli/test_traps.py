"""Small inputs on which other tools go wrong, with the outcomes that enumeration gives."""

import pytest
from cases import load_cases
from doors import ergmkit


@pytest.fixture(params=load_cases("traps"), ids=lambda case: case["id"])
def trap(request, tmp_path):
    for name, text in request.param["files"].items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / "spec.toml", request.param["expect"]


def test_run_gives_the_stated_outcome(trap):
    spec, expect = trap
    done = ergmkit("run", spec, "--json")
    assert done.status == expect["exit"], done.err
    said = (done.out + done.err).replace(str(spec.parent), "").lower()
    assert [word for word in expect.get("mentions", []) if word.lower() not in said] == []
    if done.status == 2:
        assert not done.out
        return
    statistics, fit = done.document["models"][0]["statistics"], done.fit
    assert expect.get("statistics", {}).items() <= statistics.items()
    assert fit["status"] == expect.get("status", fit["status"])
    params, bse, errors = (
        dict(zip(fit["names"], fit[k], strict=True)) for k in ("params", "bse", "mc_error")
    )
    for name, value in expect.get("params", {}).items():
        if isinstance(value, str):
            assert (params[name], bse[name]) == (value, None)
        else:
            assert params[name] == pytest.approx(value, rel=1e-6, abs=4 * (errors[name] or 0))
            assert bse[name] == pytest.approx(expect["bse"][name], rel=0.15 if errors[name] else 1e-5)
    if "loglik" in expect:
        assert fit["loglik"] == pytest.approx(expect["loglik"], abs=4 * fit["loglik_error"] + 0.01)
    if done.status == 3:
        assert set(fit["bse"]) == set(fit["pvalues"]) == {None}


def test_check_foresees_the_outcome(trap):
    spec, expect = trap
    done = ergmkit("check", spec)
    assert done.status == expect["exit"], done.err
    if expect.get("status") in ("boundary", "no-estimate"):
        assert expect["status"] in done.out


def test_the_report_is_written_whatever_the_status(trap, monkeypatch):
    spec, expect = trap
    monkeypatch.setattr("ergmkit.report.page.Picture.of", lambda figure: type("P", (), PICTURE))
    done = ergmkit("run", spec, "--out", spec.parent / "out")
    assert done.status == expect["exit"], done.err
    assert (spec.parent / "out/report.html").exists() == (done.status != 2)
    assert "nan" not in done.out.split()


PICTURE = {"png": b"", "pdf": b"", "width": 1, "base64": ""}  # Figures are built, but rendering is slow.
