"""R's formula language, parsed and never run as code."""

from ergmkit.formula.arguments import build
from ergmkit.formula.attributes import AttributeSpec
from ergmkit.formula.levels import Cells, Factor, Levels, mixing_cells, select
from ergmkit.formula.parser import parse
from ergmkit.formula.spelling import formula_text
from ergmkit.formula.syntax import Call, Formula, label

__all__ = [
    "AttributeSpec",
    "Call",
    "Cells",
    "Factor",
    "Formula",
    "Levels",
    "build",
    "formula_text",
    "label",
    "mixing_cells",
    "parse",
    "select",
]
