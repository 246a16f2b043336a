"""Generate requirements.txt from pyproject.toml, for all platforms. Arguments go to `uv pip compile`."""

import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
# `use` would hold NumPy and setuptools at old releases, and `benchmarks` is only for comparisons with other tools.
UNPINNED_EXTRAS = ("use", "benchmarks")


def main() -> None:
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--output-file=requirements.txt"]
    command += ["--quiet", "--universal", "--no-annotate", "--system-certs", "--custom-compile-command=make pin"]
    command += [f"--extra={name}" for name in list_pinned_extras()]
    sys.exit(subprocess.call([*command, *sys.argv[1:]], cwd=ROOT, stdout=subprocess.DEVNULL))


def list_pinned_extras() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [name for name in project["optional-dependencies"] if name not in UNPINNED_EXTRAS]


if __name__ == "__main__":
    main()
