"""Writes results into an output folder."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

from ergmkit.errors import InputError, located
from ergmkit.network.export import free_name
from ergmkit.options import check_keys
from ergmkit.presentation import Section, Table, as_section
from ergmkit.report.page import Page, model_stems
from ergmkit.results import Fits, Results
from ergmkit.results.files import OutputFolder
from ergmkit.results.generated import Generated
from ergmkit.results.loading import RESULTS_FILE

REPORT_FILE = "report.html"


def open_folder(path: Path) -> OutputFolder:
    return OutputFolder(path, reserved=(RESULTS_FILE, REPORT_FILE))


def write_report(
    fits: Fits,
    out: str | os.PathLike[str],
    *,
    title: str = "Results",
    **sections: Section | Table | Mapping[str, Section | Table],
) -> Path:
    """Write what `ergmkit run --out` writes, for fits made in Python, and return the path of report.html.

    Further keywords add sections, such as `gof=fit.gof()`. A dict by model name gives each model its own.
    """
    results = Results.of(fits)
    (only, *others) = results.models.values()
    # A section called `models` or `fit` must not displace those from results.json.
    document = results.to_document()
    for key, given in sections.items():
        own_key = free_name(key, document["models"][0])
        with located(key):
            if isinstance(given, Mapping):
                check_keys(given, results.models)
                for name, section in given.items():
                    results.models[name].sections[own_key] = _checked_section(section)
            elif others:
                results.sections[free_name(key, document)] = _checked_section(given)
            else:
                only.sections[own_key] = _checked_section(given)
    write_results(results, open_folder(Path(out)), title)
    for notice in results.notices:
        warnings.warn(notice, stacklevel=2)
    return Path(out) / REPORT_FILE


def _checked_section(result: Section | Table) -> Section:
    section = as_section(result)
    if not hasattr(section, "tables"):
        raise InputError(f"a section is a table or a result such as fit.gof(), not {type(result).__name__}.")
    return section


def write_results(results: Results, folder: OutputFolder, title: str) -> None:
    """The numbers are safe on disk before anything is drawn."""
    folder.write({RESULTS_FILE: json.dumps(results.to_document(), indent=2, allow_nan=False).encode()})
    folder.write(dict(_generated_files(results)))
    page = Page(results, title)
    folder.write(dict(_page_files(page)) | {REPORT_FILE: page.to_html().encode()})
    folder.remove_stale()
    results.notices += folder.notices


def _page_files(page: Page) -> Iterator[tuple[str, bytes]]:
    for part in page.parts:
        for stem, table in part.tables.items():
            yield f"tables/{stem}.csv", table.to_csv().encode()
            yield f"tables/{stem}.md", table.to_markdown().encode()
            yield f"tables/{stem}.tex", table.to_latex().encode()
        for stem, picture in part.pictures.items():
            yield f"figures/{stem}.png", picture.png
            yield f"figures/{stem}.pdf", picture.pdf


def _generated_files(results: Results) -> Iterator[tuple[str, bytes]]:
    for name, stem in model_stems(results).items():
        for key, section in results.models[name].sections.items():
            if isinstance(section, Generated):
                folder = f"{stem}-{key}" if stem else key
                yield from ((f"{folder}/{file}", content) for file, content in section.files().items())
