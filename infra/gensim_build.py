"""Installs gensim beside the `train` extra: python -m reviewpulse.infra.gensim_build

gensim has no wheel for Python 3.14, and the C files in its source release are too old to compile (its issue 3634).
This makes them again with today's Cython. Once there is a wheel, gensim goes into the extra and this file goes away.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

VERSION = "4.4.0"
# Edit distances, which nothing here uses, are left out: the release lacks their Cython source.
LINES_TO_DROP = {"setup.py": "fastss", "gensim/similarities/__init__.py": "levenshtein"}
QUICK_COMPILE = {"CFLAGS": "-O1 -g0", "CXXFLAGS": "-O1 -g0"}  # its inner loops call SciPy's BLAS


def install(folder: Path) -> None:
    _pip("download", "--no-binary", "gensim", "--dest", folder, f"gensim=={VERSION}")
    shutil.unpack_archive(folder / f"gensim-{VERSION}.tar.gz", folder)
    source = folder / f"gensim-{VERSION}"
    for generated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
        generated.unlink()
    shutil.rmtree(source / "gensim" / "test")
    for name, word in LINES_TO_DROP.items():
        lines = (source / name).read_bytes().splitlines(keepends=True)
        (source / name).write_bytes(b"".join(line for line in lines if word.encode() not in line))
    _pip("install", source)


def _pip(*arguments: str | Path) -> None:
    flags = ["--quiet", "--disable-pip-version-check", "--no-deps", "--no-build-isolation"]
    if subprocess.run([sys.executable, "-m", "pip", *arguments, *flags], env=os.environ | QUICK_COMPILE).returncode:
        sys.exit("gensim could not be built. It needs the `train` extra, pip, and a C++ compiler such as g++.")


if __name__ == "__main__" and not find_spec("gensim"):
    print("Compiling gensim, which takes about a minute", file=sys.stderr)
    with TemporaryDirectory() as name:
        install(Path(name))
