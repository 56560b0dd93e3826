"""What can be said of the data and the models without fitting."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import attrs

from ergmkit.errors import located
from ergmkit.estimation import Findings, check_model
from ergmkit.model import Model
from ergmkit.network import Network
from ergmkit.presentation import Displayed, Table
from ergmkit.results.description import network_document, network_tables, network_text
from ergmkit.results.document import HEADER
from ergmkit.results.fit import USABLE
from ergmkit.results.settings import FitOptions, ModelOptions, target_statistics
from ergmkit.results.summary import observed, statistics_table


@attrs.frozen(eq=False)
class Check(Displayed):
    network: Network
    models: Mapping[str, Model]
    findings: Mapping[str, Findings]
    title: str = "Data"

    @property
    def usable(self) -> bool:
        """Whether every model may have an estimate. Only a fit can show that one is degenerate."""
        return all(found.status in USABLE for found in self.findings.values())

    @property
    def verdict(self) -> str:
        return network_text(self.network)

    def to_document(self) -> dict[str, Any]:
        models = [
            {"name": name, "statistics": observed(self.models[name]), "check": _outcome(found)}
            for name, found in self.findings.items()
        ]
        return {**HEADER, "network": network_document(self.network), "models": models}

    def tables(self) -> dict[str, Table]:
        tables = network_tables(self.network)
        for name, found in self.findings.items():
            table, outcome = statistics_table(self.models[name]), _outcome(found)
            notes = [table.note, *found.notes, f"Check: {outcome['status']}. {outcome['message']}"]
            tables[f"statistics of {name}"] = attrs.evolve(
                table, title=f"Statistics of {name}", note="\n".join(filter(None, notes))
            )
        return tables


def _outcome(found: Findings) -> dict[str, Any]:
    if found.status == "converged":
        return {
            "status": "ok",
            "message": "Nothing was found against fitting this model.",
            "notes": found.notes,
        }
    return {"status": found.status, "message": found.message, "notes": found.notes}


def check_models(network: Network, models: Mapping[str, tuple[Model, ModelOptions, FitOptions]]) -> Check:
    findings = {}
    for name, (model, model_options, options) in models.items():
        with located(f"models.{name}") if len(models) > 1 else nullcontext():
            targets = target_statistics(model, model_options.target_stats)
            finite = options.resolved().estimator.always_finite
            findings[name] = check_model(options.problem(model, 0, targets=targets), finite)
    return Check(network, {name: model for name, (model, _, _) in models.items()}, findings)
