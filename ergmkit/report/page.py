"""Arranges results as the parts of a report, and renders them as one HTML page."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Mapping
from importlib import resources
from typing import TYPE_CHECKING, Any

import attrs

from ergmkit import __version__
from ergmkit.errors import InputError, require
from ergmkit.presentation import Section, Table
from ergmkit.report.figures import coefficient_figure, network_figure
from ergmkit.report.methods import methods
from ergmkit.results import ModelResults, Results, summary
from ergmkit.results.description import network_line, network_tables
from ergmkit.results.files import file_stems
from ergmkit.results.generated import Simulation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI, SCREEN_DPI = 200, 100
LONGEST_OPEN_TABLE = 100
NO_GLYPH = "The figures' font lacks the letters of some names. Choose another in matplotlibrc."
Figures = Callable[[], Mapping[str, "Figure | None"]]


@attrs.frozen
class Picture:
    png: bytes
    pdf: bytes
    width: int
    """In a browser's pixels."""

    @classmethod
    def of(cls, figure: Figure) -> Picture:
        png, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png", dpi=DPI)
        figure.set_layout_engine("none")  # The layout just found serves again.
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        return cls(png.getvalue(), pdf.getvalue(), round(figure.get_figwidth() * SCREEN_DPI))

    @property
    def base64(self) -> str:
        return base64.b64encode(self.png).decode()


@attrs.frozen
class Part:
    """Tables and pictures are keyed by the stems of their files."""

    title: str
    verdict: str
    tables: dict[str, Table]
    pictures: dict[str, Picture]


class Page:
    def __init__(self, results: Results, title: str) -> None:
        self.results, self.title = results, title
        self.notices = [results.unfinished] if results.unfinished else []
        # Ctrl-C must not wait for figures.
        self._draws = not isinstance(results.cut_short, KeyboardInterrupt)
        try:
            if self._draws:
                require("matplotlib", "plot", "Drawing the figures")
        except InputError as error:
            self._draws = False
            results.notices.append(str(error))
            self.notices.append(str(error))
        formulas = [model.options.text for model in results.models.values()]
        self.data = self._part(
            [],
            network_tables(results.network),
            lambda: {"network": network_figure(results.network, formulas)},
        )
        stems = model_stems(results)
        self.models = {name: list(self._model_parts(stems[name], m)) for name, m in results.models.items()}
        self.overall = list(self._overall_parts())

    @property
    def parts(self) -> list[Part]:
        return [self.data, *(part for parts in self.models.values() for part in parts), *self.overall]

    @property
    def findings(self) -> list[tuple[str, str, bool]]:
        """For the head of the page: each subject, its verdict, and whether it belongs to the model above."""
        findings = []
        for name, model in self.results.models.items():
            verdict = summary.verdict(model.fit) if model.fit else "Not fitted."
            findings.append((summary.heading(name), verdict, False))
            sections = (section for section in model.sections.values() if not isinstance(section, Simulation))
            findings += [(section.title, section.verdict, True) for section in sections]
        findings += [(section.title, section.verdict, False) for section in self.results.sections.values()]
        return [finding for finding in findings if finding[1]]

    def to_html(self) -> str:
        import jinja2

        source = resources.files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
        environment = jinja2.Environment(
            autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
        )
        return environment.from_string(source).render(
            page=self,
            results=self.results,
            network_line=network_line(self.results.network),
            heading=summary.heading,
            verdict=summary.verdict,
            methods=methods(self.results),
            version=__version__,
            longest=LONGEST_OPEN_TABLE,
        )

    def _model_parts(self, stem: str, found: ModelResults) -> Iterator[Part]:
        if (fit := found.fit) and fit.usable:
            tables = {"coefficients": summary.coefficient_table(fit, with_verdict=False)}
            yield self._part([stem], tables, lambda: {"coefficients": coefficient_figure({"": fit})})
            if "odds_ratios" not in found.sections:
                yield self._part([stem], {"odds_ratios": fit.odds_ratios()})
        else:
            yield self._part([stem], {"statistics": summary.statistics_table(found.model)})
        for key, section in found.sections.items():
            yield self._section([stem, key], section)

    def _overall_parts(self) -> Iterator[Part]:
        fits = self.results.fits
        if len(fits) > 1:
            tables = {"models": summary.models_table(fits)}
            yield self._part([], tables, lambda: {"models": coefficient_figure(fits)}, "Side by side")
        for key, section in self.results.sections.items():
            yield self._section([key], section)

    def _section(self, prefix: list[str], section: Section) -> Part:
        return self._part(prefix, section.tables(), section.figures, section.title, section.verdict)

    def _part(
        self,
        prefix: list[str],
        tables: Mapping[str, Table],
        figures: Figures = dict,
        title: str = "",
        verdict: str = "",
    ) -> Part:
        def by_stem(items: Mapping[str, Any]) -> dict[str, Any]:
            stems = file_stems(items)
            words = {key: dict.fromkeys([*prefix, key and stems[key]]) for key in items}
            return {"-".join(filter(None, words[key])): item for key, item in items.items()}

        drawn = figures() if self._draws else {}
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph")
            pictures = {key: Picture.of(figure) for key, figure in drawn.items() if figure}
        if (
            any("Glyph" in str(warning.message) for warning in caught)
            and NO_GLYPH not in self.results.notices
        ):
            self.results.notices.append(NO_GLYPH)
        return Part(title, verdict, by_stem(tables), by_stem(pictures))


def model_stems(results: Results) -> dict[str, str]:
    """What each model's file names begin with: nothing, if there is only one."""
    return file_stems(results.models) if len(results.models) > 1 else dict.fromkeys(results.models, "")
