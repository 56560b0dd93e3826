"""The output folder of a run: the results document, tables, figures and one self-contained page."""

from ergmkit.report.drawing import draw_network
from ergmkit.report.folder import open_folder, write_report, write_results

__all__ = ["draw_network", "open_folder", "write_report", "write_results"]
