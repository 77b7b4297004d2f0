#!/bin/sh
# Rewrite constraints.txt from a fresh install. Usage: pin.sh PYTHON
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$1" -m venv "$scratch"
"$scratch/bin/pip" install --quiet --disable-pip-version-check ".[dev]"
# Unlike `pip freeze`, this never writes the address that a package came from.
pins=$("$scratch/bin/pip" list --format=freeze --exclude dtcnn --exclude pip --exclude setuptools)
printf '%s\n' '# The versions that the tests run with. Refresh with `make constraints`.' "$pins" > constraints.txt
