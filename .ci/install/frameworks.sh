#!/usr/bin/env bash
# The agent frameworks whose results afterword reads, in an environment of their own, so that
# nothing else comes to depend on them. Tests put the source on its path.
set -euo pipefail
root="$(cd "$(dirname "$0")/../.." && pwd)"
target="${AFTERWORD_TEST_TOOLS:-$root/.tools}/frameworks"

uv venv --quiet --allow-existing "$target"
uv pip install --quiet --python "$target/bin/python" -c "$root/constraints.txt" \
  -r "$root/pyproject.toml" "pydantic-ai-slim[openai]==2.84.0" "openai-agents==0.30.0" \
  "langgraph==1.3.6" "langchain==1.7.1" "langchain-openai==1.8.11"
