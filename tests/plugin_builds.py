"""Builds plugin packages into a folder of their own, and runs programs that can see them."""

import os
import re
import subprocess
import sys
from pathlib import Path

from ergmkit.scaffold import create_plugin

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")


def write_guides_package(folder):
    """The Cython scaffold, with the files that the guide puts in it."""
    create_plugin(str(folder / "fast_gwesp"), cython=True)
    for name, text in re.findall(r"<!-- file: (\S+) -->\n```\w*\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL):
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "fast_gwesp"


def guides_python_term():
    return re.search(r"```python\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)[1]


def python(*arguments, path=(), cwd=None, **variables):
    """Run this Python, with the folders in `path` ahead of its own packages."""
    inherited = filter(None, [os.environ.get("PYTHONPATH")])
    variables["PYTHONPATH"] = os.pathsep.join([*map(str, path), *inherited])
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, cwd=cwd, capture_output=True, text=True)


def install(packages, target, **variables):
    options = ["--no-build-isolation", "--no-deps", "--no-index", "--no-compile", "--target", target]
    finished = python("-m", "pip", "install", *options, *packages, **variables)
    assert finished.returncode == 0, finished.stdout + finished.stderr
