"""`afterword.review`: the main job, from Python."""

import os
from typing import Any

from afterword.core.errors import AfterwordError
from afterword.core.to_json import to_json
from afterword.store.project import open_project


def review(
    *paths: str | os.PathLike[str],
    project: str | os.PathLike[str] | None = None,
    window: str | None = None,
) -> dict[str, Any]:
    """Do what `afterword review PATH...` does, and return the `data` of its `--json`."""
    from afterword.learning.review import review as run_review

    for path in paths:
        if not os.path.exists(path):
            raise AfterwordError("not_found", f"There is no file or folder {os.fspath(path)}.")
    with open_project(project) as opened:
        result = run_review(opened, [os.fspath(path) for path in paths], window=window)
    data: dict[str, Any] = to_json(result)
    return data
