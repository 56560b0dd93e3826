from importlib.util import find_spec

from Cython.Build import cythonize
from setuptools import setup

if find_spec("ergmkit") is None:
    raise SystemExit("This compiles against ergmkit. Install that first, then pass --no-build-isolation.")

setup(ext_modules=cythonize("ergmkit_examples/*.pyx", build_dir="build", force=True))
