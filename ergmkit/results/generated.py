"""Simulated and annealed networks as sections of a run's results."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import attrs

from ergmkit.annealing import Annealed
from ergmkit.arrays import FloatArray
from ergmkit.model import Model
from ergmkit.network import Network
from ergmkit.network.writing import to_files
from ergmkit.presentation import Displayed, Table

NetworkFormat = Literal["csv", "graphml"]


@attrs.frozen(eq=False)
class Generated(Displayed):
    """A section whose `networks` are written under the output folder, in `format`."""

    networks: Sequence[Network] = attrs.field(default=(), kw_only=True)
    format: NetworkFormat = attrs.field(default="csv", kw_only=True)

    def files(self) -> dict[str, bytes]:
        """By name. In CSV, the networks share one table of nodes."""
        files, digits = {}, len(str(len(self.networks)))
        for number, network in enumerate(self.networks, 1):
            stem = f"network-{number:0{digits}}"
            for name, content in to_files(network, stem, self.format).items():
                files["nodes.csv" if name == f"{stem}.nodes.csv" else name] = content
        return files


@attrs.frozen(eq=False)
class Simulation(Generated):
    model: Model
    statistics: FloatArray
    title: str = "Simulation"

    @property
    def verdict(self) -> str:
        return f"{len(self.statistics):,} networks were drawn."

    def to_document(self) -> dict[str, Any]:
        return {"names": self.model.names, "statistics": self.statistics}

    def files(self) -> dict[str, bytes]:
        draws = Table("", self.model.names, self.statistics.tolist())
        return super().files() | {"statistics.csv": draws.to_csv().encode()}

    def tables(self) -> dict[str, Table]:
        draws = self.statistics
        spread = draws.std(axis=0, ddof=1) if len(draws) > 1 else [None] * draws.shape[1]
        columns = (self.model.names, self.model.observed, draws.mean(axis=0), spread)
        heads = ["Statistic", "Observed", "Simulated mean", "Std. deviation"]
        return {"": Table("Simulated statistics", heads, list(zip(*columns, strict=True)), decimals=2)}


@attrs.frozen(eq=False)
class Annealing(Generated):
    names: Sequence[str]
    targets: FloatArray
    annealed: Annealed
    title: str = "Annealing"

    @property
    def verdict(self) -> str:
        distance = self.annealed.distance
        return f"The distance left is {distance:.3g}." if distance else "The targets were met exactly."

    def to_document(self) -> dict[str, Any]:
        reached = {"statistics": self.annealed.statistics, "distance": self.annealed.distance}
        return {"names": self.names, "targets": self.targets, **reached}

    def tables(self) -> dict[str, Table]:
        rows = list(zip(self.names, self.targets, self.annealed.statistics, strict=True))
        return {"": Table("Annealed network", ["Statistic", "Target", "Reached"], rows, decimals=2)}
