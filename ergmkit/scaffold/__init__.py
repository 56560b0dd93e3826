"""Writes a new plugin package, which works as it stands and shows where the author's own term goes."""

from __future__ import annotations

import keyword
import re
from pathlib import Path

import jinja2

from ergmkit.errors import InputError
from ergmkit.registry import default_registry

MOST_LETTERS = 50


def create_plugin(name: str, cython: bool = False) -> str:
    """Create the folder `name`, and return what to do next. Hyphens are underscores in the term's name."""
    folder = Path(name)
    term = folder.name.replace("-", "_")
    if not re.fullmatch(rf"[A-Za-z](\w{{0,{MOST_LETTERS}}}[A-Za-z0-9])?", term, re.ASCII):
        raise InputError(f"{folder.name!r} cannot name a term. Use letters, digits and _, as in same_age.")
    if keyword.iskeyword(term) or term in ("TRUE", "FALSE", "NULL", "NA", "NaN", "Inf"):
        raise InputError(f"{term!r} is a reserved word. Choose another name.")
    if owners := default_registry().terms.claims.get(term):
        raise InputError(f"{next(iter(owners)).name} already has a term called {term}. Choose another name.")
    module = f"ergmkit_{term.lower()}"
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "spec.toml": "spec.toml",
        f"tests/test_{term}.py": "test.py",
        f"{module}/__init__.py": "cython_term.py" if cython else "python_term.py",
    }
    files |= {"setup.py": "setup.py", f"{module}/kernel.pyx": "kernel.pyx"} if cython else {}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__), keep_trailing_newline=True, trim_blocks=True
    )
    templates.globals.update(term=term, module=module, package=module.replace("_", "-"), cython=cython)
    try:
        folder.mkdir(parents=True)
        for path, template in files.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(templates.get_template(f"{template}.jinja").render(), encoding="utf-8")
    except FileExistsError:
        raise InputError(f"{folder} already exists. Choose another name, or move it away.") from None
    except OSError as error:
        raise InputError(f"cannot create {folder}: {error.strerror}.") from None
    steps = templates.get_template("steps.jinja").render().splitlines()
    commands = "".join(f"\n    {step}" for step in steps)
    return f"Created {folder}, with the term in {module}. In that folder, run:{commands}"
