#!/usr/bin/env bash
# The agent CLIs, at the versions that the rig pins (about 1.5 GB; needs Node 20 and npm).
set -euo pipefail
cd "$(dirname "$0")/../.."
prefix="${AFTERWORD_TEST_TOOLS:-$PWD/.tools}/clis"
python tests/support/rig/rig.py install --prefix "$prefix"
