"""A Monte Carlo test of many tables at once. Row 0 of each is observed, and the others are simulated.

Every step treats the rows alike, so if they are exchangeable the level is exact, however the cells depend on
one another (Westfall and Young 1993; Myllymäki, Mrkvička, Grabarnik, Seijo and Hahn 2017).
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ergmkit.arrays import FloatArray

ROOT_VARIANCE = 0.1
"""Added to the variance of a count's root, so that a nearly always empty cell cannot decide the test."""


def deviations(rows: FloatArray, counts: bool) -> FloatArray:
    """Signed distances from the mean, in standard deviations. Square roots make counts symmetric."""
    rows = np.sqrt(rows) if counts else rows
    floor = ROOT_VARIANCE if counts else (1e-9 * np.abs(rows).max(0)) ** 2 + 1e-300
    return np.asarray((rows - rows.mean(0)) / np.sqrt(rows.var(0) + floor))


def adjusted_p_values(tables: Sequence[FloatArray]) -> list[FloatArray]:
    """For each cell of these `deviations`: the chance that any cell is as extreme for its own table."""
    peaks = [np.abs(table).max(1) for table in tables]

    def rarity(peak: FloatArray, values: FloatArray) -> FloatArray:
        """How many rows of a table peak as high as each value, with ties broken by the height."""
        return np.asarray(len(peak) - np.searchsorted(np.sort(peak), values) + 1 / (2 + values))

    rarest = np.sort(np.min([rarity(peak, peak) for peak in peaks], axis=0))
    return [
        np.searchsorted(rarest, rarity(peak, np.abs(table[0])), "right") / len(rarest)
        for peak, table in zip(peaks, tables, strict=True)
    ]
