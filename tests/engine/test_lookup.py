"""A chain that looks its dyad-independent changes up keeps the statistics that a fresh count gives."""

import numpy as np
import pytest

import ergmkit as ek
from ergmkit.chains import edges_of
from ergmkit.model import build_model
from ergmkit.problem import Problem
from ergmkit.registry import default_registry


@pytest.mark.parametrize(
    ("data", "formula", "constraints"),
    [
        ("florentine_marriage", "edges + triangle + diff('wealth') + nodecov('priorates')", None),
        ("sampson", "nodeofactor('group') + mutual + nodemix('cloisterville') + sender(nodes=2:3)", "edges"),
        ("bipartite_synthetic", "edges + b1factor('group') + b2cov('score') + b1star(2)", None),
    ],
)
def test_running_statistics_stay_true(data, formula, constraints):
    registry = default_registry()
    model = build_model(ek.read_network(dataset=data), formula, registry.terms, constraints=constraints)
    assert len(model.lookup.columns) == model.independent.sum()
    sampler = Problem(model, registry.starts.create("auto"), registry.proposals.create("auto")).new_sampler(1)
    sampler.most_ties = model.space.size
    sampler.tune(np.full(len(model.free), -0.01))
    last = sampler.run(5, 2000)[0, -1]
    assert last != pytest.approx(model.observed)
    assert last == pytest.approx(model.state(edges_of(sampler.chains[0])).statistics)
