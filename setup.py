"""Compile every Cython module of the package. ERGMKIT_CHECKED=1 turns bounds checks on."""

import os
import platform
import sys
from collections.abc import Iterable
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SHARED_UTILITY = "ergmkit._cyutility"


def compiler_flags() -> list[str]:
    if sys.platform == "win32":
        return ["/O2"]
    # No fused multiply-add, so that a seed gives the same chain on every processor.
    flags = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"]
    if sys.platform == "linux" and platform.machine() == "x86_64":
        flags.append("-mpopcnt")
    return flags


def extensions(sources: Iterable[Path]) -> list[Extension]:
    checked = os.environ.get("ERGMKIT_CHECKED") == "1"
    modules = {".".join(path.with_suffix("").parts): path.as_posix() for path in sources}
    modules[SHARED_UTILITY] = "ergmkit/_cyutility.c"
    return cythonize(
        [Extension(name, [path], extra_compile_args=compiler_flags()) for name, path in modules.items()],
        build_dir="build/checked" if checked else "build/cython",
        shared_utility_qualified_name=SHARED_UTILITY,
        compiler_directives={
            "language_level": 3,
            "boundscheck": checked,
            "initializedcheck": checked,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    )


if __name__ == "__main__":
    setup(
        ext_modules=extensions(sorted(Path("ergmkit").rglob("*.pyx"))),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
