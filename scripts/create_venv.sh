#!/bin/sh
# Usage: create_venv.sh [INTERPRETER]
# Creates .venv with the Python version in .python-version, replacing a .venv of any other version.
set -eu
read -r version <.python-version

has_required_version() {
  [ "$("$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)" = "$version" ]
}

find_interpreter() {
  for candidate in "$@"; do
    if has_required_version "$candidate"; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

if has_required_version .venv/bin/python && [ -e .venv/bin/pip ]; then
  exit 0
fi
if [ -n "${1:-}" ]; then
  set -- "$1"
else
  # uv also finds the interpreters that it installed outside PATH.
  set -- "python$version" python3 python "$(uv python find --system "$version" 2>/dev/null || true)"
fi
if ! interpreter=$(find_interpreter "$@"); then
  cat >&2 <<MESSAGE
reviewsift needs Python $version (ONNX Runtime has no build for newer versions). Tried: $*
Install it with one of these, then run make again:
  uv python install $version
  pyenv install $version
  brew install python@$version
  the installer at https://www.python.org/downloads/
If it is already installed, give its path: make PYTHON=/path/to/python$version
MESSAGE
  exit 1
fi
echo "Creating .venv with $interpreter"
"$interpreter" -m venv --clear .venv
