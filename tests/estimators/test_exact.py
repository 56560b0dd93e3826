import collections
import threading
import time
from _thread import interrupt_main

import numpy as np
import pytest
from cases import REFERENCE
from small_models import listed, model_of, nine_nodes, small_network

import ergmkit as ek
from ergmkit import enumeration
from ergmkit.enumeration import census

PATH = [(0, 1), (1, 2), (2, 3), (0, 2), (3, 4)]
PENALISED = {"name": "exact", "penalty": "firth"}


def tally(rows, counts):
    found = collections.Counter()
    for row, count in zip(np.round(rows, 7).tolist(), counts, strict=True):
        found[tuple(row)] += count
    return found


def assert_same_table(table, rows):
    assert tally(table.statistics, table.counts) == tally(rows, np.ones(len(rows)))


def test_nine_nodes_give_the_reference_counts_and_estimates():
    network = nine_nodes()
    table = census(model_of(network, "edges + triangle"))
    reference = np.loadtxt(REFERENCE / "nine_node_counts.csv", delimiter=",", skiprows=1)
    assert np.array_equal(np.column_stack([table.statistics, table.counts]), reference)
    fit = ek.fit(network, "edges + triangle", estimator="exact")
    assert [*fit.params, *fit.bse, fit.loglik] == pytest.approx(
        [-0.62406, 0.33751, 0.62540, 0.29411, -24.47666], abs=1e-5
    )
    assert fit.loglik_error == 0
    penalised = ek.fit(network, "edges + triangle", estimator=PENALISED)
    assert penalised.params == pytest.approx([-1.09961, 0.56717], abs=1e-5)


@pytest.mark.parametrize(
    ("n", "formula", "options"),
    [
        (5, "edges + gwesp(0.3, fixed=TRUE) + degree(1:2)", {}),
        (5, "triangle + nodematch('colour') + nodefactor('colour')", {}),
        (5, "kstar(2) + absdiff('age')", {}),
        (4, "mutual + ctriple + istar(2)", {"directed": True}),
        (4, "ttriple + nodeofactor('colour')", {"directed": True}),
        (7, "edges + b1star(2) + cycle(4)", {"modes": [1, 1, 1, 2, 2, 2, 2]}),
    ],
)
def test_symmetry_loses_no_network(n, formula, options):
    model = model_of(small_network(n, [(0, 3)], **options), formula)
    assert_same_table(census(model), listed(model))


def test_the_walk_may_take_over_at_any_pair(monkeypatch):
    monkeypatch.setattr(enumeration, "MOST_SEEDS", 8)
    monkeypatch.setattr(enumeration, "NETWORKS_IN_A_PIECE", 7)
    model = model_of(small_network(5, PATH), "edges + triangle + degree(2)")
    assert_same_table(census(model), listed(model))


def degrees(ties, ends):
    return np.bincount(ties[:, ends].ravel(), minlength=5).tolist()


@pytest.mark.parametrize(
    ("constraints", "directed", "keep"),
    [
        ("edges", False, lambda ties, seen: len(ties) == len(seen)),
        ("degrees", False, lambda ties, seen: degrees(ties, [0, 1]) == degrees(seen, [0, 1])),
        ("odegrees", True, lambda ties, seen: degrees(ties, 0) == degrees(seen, 0)),
        ("idegrees", True, lambda ties, seen: degrees(ties, 1) == degrees(seen, 1)),
        ("bd(maxout=3)", False, lambda ties, seen: max(degrees(ties, [0, 1])) <= 3),
        ("blocks('colour', levels2=1)", False, lambda ties, seen: True),
    ],
)
def test_constraints_keep_the_right_networks(constraints, directed, keep):
    network = small_network(4, PATH[:4], True) if directed else small_network(5, PATH)
    model = model_of(
        network, "ttriple + mutual" if directed else "triangle + kstar(2)", constraints=constraints
    )
    assert_same_table(census(model), listed(model, lambda ties: keep(ties, network.edges)))


def test_the_table_is_shared_by_other_networks_of_the_model(monkeypatch):
    model = model_of(small_network(5, PATH), "edges + triangle")
    first = census(model)
    monkeypatch.setattr(enumeration.Plan, "count", None)
    assert np.array_equal(census(model.with_edges(np.array([[0, 1]]))).counts, first.counts)


def test_missing_ties_and_offsets_maximise_the_listed_likelihood():
    network = small_network(5, PATH[:4], missing=[(0, 4), (3, 4)])
    formula, options = "edges + triangle + offset(kstar(2))", {"offset_coef": [-0.3]}
    model = model_of(network, formula, **options)
    everything, given = listed(model), listed(model.given_observed)

    def loglik(params):
        return np.logaddexp.reduce(given @ params) - np.logaddexp.reduce(everything @ params)

    fit = ek.fit(network, formula, estimator="exact", **options)
    assert fit.loglik == pytest.approx(loglik(fit.params), abs=1e-9)
    for nudge in 1e-4 * np.eye(3)[:2]:
        assert loglik(fit.params + nudge) == pytest.approx(loglik(fit.params - nudge), abs=1e-10)
    bend = 2 * loglik(fit.params) - loglik(fit.params + nudge) - loglik(fit.params - nudge)
    assert bend / 1e-8 == pytest.approx(np.linalg.inv(fit.cov_params()[:2, :2])[1, 1], rel=1e-4)


def test_an_infinite_offset_removes_networks():
    network = small_network(5, [(0, 1), (1, 2), (2, 3)])
    model = model_of(network, "edges + offset(triangle)", offset_coef=[-np.inf])
    rows = listed(model)
    assert_same_table(census(model), rows[rows[:, 1] == 0])


def test_an_estimate_exists_exactly_inside_the_hull():
    from scipy.spatial import ConvexHull

    from ergmkit.search.surface import Surface, maximum

    table = census(model_of(small_network(6, PATH), "edges + gwesp(0.25, fixed=TRUE)"))
    planes = ConvexHull(table.statistics).equations
    for row in table.statistics:
        _, escape = maximum(Surface(table.family, None, row), np.zeros(2))
        assert (escape is None) == ((planes[:, :2] @ row + planes[:, 2]).max() < -1e-9), row


def test_a_face_of_the_hull_has_no_estimate_but_a_penalised_one():
    ring = small_network(6, [(node, (node + 1) % 6) for node in range(6)])
    with pytest.raises(ek.FitError, match=r"no-estimate.*kstar2") as caught:
        ek.fit(ring, "edges + kstar(2)", estimator="exact")
    assert "firth" in caught.value.fit.message
    assert np.isfinite(ek.fit(ring, "edges + kstar(2)", estimator=PENALISED).bse).all()


@pytest.mark.parametrize("n", [11, 12, 2000])
def test_a_large_network_is_refused_with_the_limit(n):
    with pytest.raises(ek.InputError, match="9 nodes undirected"):
        ek.fit(small_network(n, PATH), "edges + triangle", estimator="exact")


def test_a_table_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(enumeration, "MAX_ENUMERATED_CELLS", 100)
    with pytest.raises(ek.InputError, match="distinct statistics"):
        ek.fit(small_network(5, PATH), "triangle + nodecov('age')", estimator="exact")


def test_a_time_limit_and_an_interrupt_stop_a_long_enumeration():
    network, formula = nine_nodes(), "edges + triangle + nodecov('age')"
    with pytest.raises(ek.FitError, match="stopped: The time limit"):
        ek.fit(network, formula, estimator="exact", time_limit=0.3, threads=2)
    started = threading.Event()

    def interrupt(report):
        if report.stage == "enumerating" and not started.is_set():
            started.set()
            threading.Thread(target=lambda: (time.sleep(0.1), interrupt_main())).start()

    with pytest.raises(ek.FitError, match="Interrupted while enumerating"):
        ek.fit(network, formula, estimator="exact", progress=interrupt)


def test_missing_ties_can_leave_the_likelihood_without_a_top():
    network = small_network(5, PATH, missing=[(0, 4), (1, 3)])
    with pytest.raises(ek.FitError, match="no-estimate"):
        ek.fit(network, "edges + triangle", estimator="exact")


def test_a_finite_top_beats_a_boundary_that_missing_ties_could_reach():
    ties = [*((node, (node + 1) % 7) for node in range(7)), (0, 2), (0, 4), (2, 4)]
    network, formula = small_network(7, ties, missing=[(1, 5), (3, 6), (1, 3)]), "edges + degree(2)"
    fit = ek.fit(network, formula, estimator="exact")
    limit = ek.fit(network, "edges + offset(degree(2))", offset_coef=[-30], estimator="exact")
    assert fit.status == "converged"
    assert fit.loglik > limit.loglik + 0.05


def test_an_estimated_decay_beats_its_neighbours():
    network = small_network(7, [(1, 2), (0, 3), (3, 4), (0, 5), (0, 6), (5, 6)])
    fit = ek.fit(network, "edges + gwdegree(0.5, fixed=FALSE)", estimator="exact", seed=1)
    for decay in fit.params[2] + np.array([-0.01, 0.01]):
        other = ek.fit(network, f"edges + gwdegree({decay}, fixed=TRUE)", estimator="exact")
        assert other.loglik < fit.loglik


def test_the_penalised_estimate_is_not_taken_for_the_mle():
    net = ek.read_network([(1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (5, 6), (4, 6), (2, 4)], directed=False)
    fits = {"null": ek.fit(net, "edges"), "mle": ek.fit(net, "edges + triangle", estimator="exact")}
    fits["penalised"] = ek.fit(net, "edges + triangle", estimator={"name": "exact", "penalty": "firth"})
    assert [test[:2] for test in ek.compare(fits).tests] == [("null", "mle")]


@pytest.mark.parametrize("missing", [None, [(1, 4), (2, 5)]])
def test_under_fixed_degrees_its_loglik_compares_with_a_simulated_one(missing):
    ties = [(1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (5, 6), (4, 6), (2, 4), (1, 6), (2, 7), (1, 7), (3, 7)]
    nodes = {"id": list(range(1, 8)), "x": [0.3, 1.2, -0.7, 2.0, 0.1, -1.4, 0.9]}
    net = ek.read_network(ties, nodes=nodes, directed=False, missing=missing)
    fits = {
        estimator: ek.fit(net, "absdiff('x')", constraints="degrees", estimator=estimator, seed=1)
        for estimator in ("exact", "mcmle")
    }
    value, error = fits["mcmle"].refine_loglik(0.02)
    assert fits["exact"].loglik == pytest.approx(value, abs=4 * error + 0.01)
    assert {row.space for row in ek.compare(fits).rows} == {1}
