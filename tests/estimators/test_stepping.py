import numpy as np
import pytest
from cases import case_network, load_cases
from small_models import nine_nodes, small_network

import ergmkit as ek
from ergmkit.numerics.hull import hull_reach

PLAIN = {"name": "mcmle", "method": "geyer-thompson"}
CASES = {case["id"]: case for case in load_cases("mle") + load_cases("degenerate")}
TIES = [*((node, (node + 1) % 7) for node in range(7)), (0, 2), (0, 4), (2, 4)]


def test_the_reach_of_a_hull_is_that_of_its_facets():
    from scipy.spatial import ConvexHull

    rng = np.random.default_rng(0)
    for size in (2, 3, 4):
        rows, target = rng.exponential(size=(60, size)), 3 * rng.normal(size=size)
        planes, mean = ConvexHull(rows).equations, rows.mean(0)
        speeds, room = planes[:, :-1] @ (target - mean), -(planes[:, :-1] @ mean + planes[:, -1])
        scale = 10.0 ** np.arange(0, 3 * size, 3)
        assert hull_reach(rows * scale, target * scale) == pytest.approx(1 / (speeds / room).max())


def test_stepping_crosses_from_the_mple_where_the_plain_iteration_fails():
    case = CASES["ecoli"]
    network = case_network(case)
    fit = ek.fit(network, case["formula"], estimator="stepping", start="mple", seed=1)
    assert (np.abs(fit.params - case["coef"]) < 0.25 * np.array(case["std_error"])).all()
    assert (fit.mc_error <= 0.05 * fit.bse).all()
    lengths = fit.details["step_lengths"]
    assert lengths[0] < 0.5
    assert lengths[-2:] == [1, 1]
    with pytest.raises(ek.FitError, match=r"stopped.*outside the hull"):
        ek.fit(network, case["formula"], estimator=PLAIN, start="mple", seed=1)


def test_stepping_says_when_it_runs_out_of_iterations():
    case = CASES["ecoli"]
    with pytest.raises(ek.FitError, match="stopped: After 2 steps"):
        ek.fit(
            case_network(case), case["formula"], estimator={"name": "stepping", "iterations": 2}, start="mple"
        )


def test_only_the_default_recovers_from_a_bad_start():
    options = {"start": [-1.0, 1.5], "seed": 1}
    with pytest.raises(ek.FitError, match="stopped"):
        ek.fit(nine_nodes(), "edges + triangle", estimator=PLAIN, **options)
    fit = ek.fit(nine_nodes(), "edges + triangle", **options)
    assert (np.abs(fit.params - [-0.62406, 0.33751]) < 0.25 * fit.bse).all()


@pytest.mark.parametrize("estimator", ["stepping", PLAIN], ids=["stepping", "plain"])
class TestBoth:
    @pytest.mark.parametrize(
        ("reading", "formula", "options"),
        [
            ({}, "edges + triangle", {}),
            ({"missing": [(1, 5), (3, 6)]}, "edges + degree(2)", {}),
            ({}, "triangle + offset(kstar(2))", {"offset_coef": [-0.3], "constraints": "edges"}),
        ],
    )
    def test_it_agrees_with_enumeration(self, estimator, reading, formula, options):
        network = small_network(7, TIES, **reading)
        exact = ek.fit(network, formula, estimator="exact", **options)
        fit = ek.fit(network, formula, estimator=estimator, seed=1, **options)
        assert np.nanmax(np.abs(fit.params - exact.params) / fit.mc_error) < 4

    def test_a_hidden_mode_is_found(self, estimator):
        case = CASES["sampson_hidden_mode"]
        with pytest.raises(ek.FitError, match="degenerate"):
            ek.fit(case_network(case), case["formula"], estimator=estimator, seed=1)
