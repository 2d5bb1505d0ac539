"""Choose how notes are compared, and get their vectors, from the cache where it has them."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from afterword.core.errors import AfterwordError
from afterword.core.files import replace_file
from afterword.core.options.patterns import EMBEDDINGS, MODEL_DIR
from afterword.core.paths import user_cache
from afterword.learning.patterns.embeddings import (
    Model,
    download_model,
    downloaded_model,
    model_in,
    runtime_fault,
)
from afterword.learning.patterns.grouping.types import Vectors, unit
from afterword.learning.patterns.grouping.words import with_words_for_other_scripts, word_vectors
from afterword.learning.patterns.store import vector_table
from afterword.store.database import Store, batches
from afterword.store.project import Project

RETRY_SECONDS = 600
_AT_ONCE = 256
_WORDS_ONLY = "Notes were compared by their words, which misses most rewordings."


def choose_model(project: Project) -> tuple[Model | None, list[str]]:
    """The model, or None for words, and what to tell the person about that."""
    settings = project.settings
    if settings[EMBEDDINGS] == "words":
        return None, [f"{_WORDS_ONLY} {EMBEDDINGS.key} is set to words."]
    if fault := runtime_fault():
        if settings[EMBEDDINGS] == "model":
            raise fault
        return None, [f"{_WORDS_ONLY} {fault}"]
    notices = []
    if settings.is_withheld(MODEL_DIR):
        notices.append(f"This project's {MODEL_DIR.key} is unused until `afterword init --trust`.")
    if folder := settings[MODEL_DIR]:
        return model_in(Path(project.places.root, os.path.expanduser(folder))), notices
    try:
        return downloaded_model() or _download(project), notices
    except AfterwordError as error:
        remedy = error.remedy or f"Go online once, or set {MODEL_DIR.env} to a folder that has it."
        if settings[EMBEDDINGS] == "model":
            raise AfterwordError(error.code, error.cause, remedy) from error
        return None, [*notices, f"{_WORDS_ONLY} {error.cause} {remedy}"]


def vectors_of(project: Project, model: Model | None, texts: Mapping[str, str]) -> Vectors:
    """One row for each text, by key. Work that is cut short is kept for the next time."""
    if model is None:
        return word_vectors(list(texts.values()))
    known = dict(_cached_vectors(project.store, model.name))
    missing = [key for key in texts if key not in known]
    for number, keys in enumerate(batches(missing, _AT_ONCE)):
        project.progress.step("Reading notes", number * _AT_ONCE, len(missing))
        made = model.embed([texts[key] for key in keys]).astype(STORED)
        _save_vectors(project.store, model.name, keys, made)
        known.update(zip(keys, made, strict=True))
    found = unit(np.array([known[key] for key in texts], dtype=np.float32))
    return with_words_for_other_scripts(found, list(texts.values())) if model.is_english else found


def _download(project: Project) -> Model:
    """Offline, each try can take many seconds, so one that failed is not repeated at once."""
    marker = Path(user_cache(), "model-download-failed")
    try:
        age = time.time() - marker.stat().st_mtime
    except OSError:
        age = RETRY_SECONDS
    if 0 <= age < RETRY_SECONDS and project.settings[EMBEDDINGS] == "auto":
        raise AfterwordError(
            "no_model", "The embedding model could not be downloaded a few minutes ago."
        )
    try:
        return download_model(project.progress)
    except AfterwordError as error:
        if error.code == "download_failed":
            try:
                replace_file(marker, b"", durable=False)
            except OSError:
                pass  # without the marker, the next command only tries again
        raise


# Half the size of the model's floats, and within 0.001 of them in any similarity.
STORED = np.dtype("<f2")


def _cached_vectors(store: Store, model: str) -> Iterator[tuple[str, NDArray[np.float16]]]:
    query = sa.select(vector_table.c.key, vector_table.c.vector)
    with store.read() as connection:
        rows = connection.execute(
            query.where(vector_table.c.project == store.project, vector_table.c.model == model)
        ).all()
    return ((key, np.frombuffer(vector, STORED)) for key, vector in rows)


def _save_vectors(
    store: Store, model: str, keys: Sequence[str], vectors: NDArray[np.float16]
) -> None:
    rows = [
        {"key": key, "model": model, "vector": vector.tobytes()}
        for key, vector in zip(keys, vectors.astype(STORED), strict=True)
    ]
    with store.write() as connection:
        store.upsert(connection, vector_table, rows)
