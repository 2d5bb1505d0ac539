"""Vectors made of a note's words, for when the embedding model cannot be had."""

import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from afterword.learning.patterns.grouping.types import Vectors, unit
from afterword.learning.patterns.vocabulary import FRAMING, stems, words

WIDTH = 1024
# An English model gives two unrelated notes in Chinese or Russian a similarity of 0.5 to 0.7.
# This share of that is under the similarity from which notes are joined.
MODEL_SHARE = 0.4


def word_vectors(texts: Sequence[str]) -> Vectors:
    """Unit vectors of hashed word stems and their four-letter pieces.

    No word is weighted by its rarity: among three notes, the words that they share are the
    commonest, and are just what makes them one trouble.
    """
    vectors = np.zeros((len(texts), WIDTH), dtype=np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        for stem in sorted(stems(text) - FRAMING or stems(text) or words(text)) or [text]:
            for slot, weight in _features(stem):
                vector[slot] += weight
    return unit(vectors)


def with_words_for_other_scripts(vectors: Vectors, texts: Sequence[str]) -> Vectors:
    """An English model's vectors, mended in place for the texts that it can hardly read."""
    if rows := [row for row, text in enumerate(texts) if _is_in_another_script(text)]:
        width = vectors.shape[1]
        wide = np.pad(word_vectors([texts[row] for row in rows]), ((0, 0), (0, -WIDTH % width)))
        folded = unit(wide.reshape(len(rows), -1, width).sum(axis=1))
        vectors[rows] = unit(MODEL_SHARE**0.5 * vectors[rows] + (1 - MODEL_SHARE) ** 0.5 * folded)
    return vectors


def _is_in_another_script(text: str) -> bool:
    """A third of its letters will do, since names of tools and files stay Latin."""
    if text.isascii():
        return False
    letters = [character for character in text if character.isalpha()]
    others = sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters)
    return others * 3 > len(letters)


@lru_cache(maxsize=20_000)
def _features(stem: str) -> tuple[tuple[int, float], ...]:
    # Scripts that put no space between words are compared by pairs of characters.
    unspaced = stem[:1] >= "\u2e80"
    size, marked = (2, stem) if unspaced else (4, f"<{stem}>")
    pieces = [] if stem.isdigit() else [marked[i : i + size] for i in range(len(marked) - size + 1)]
    # The whole stem takes two slots, so that one collision cannot join two short notes.
    whole = 0.35 if stem.isdigit() else 0.5
    weighted = [(f"={stem}", whole), (f"{stem[::-1]}=", whole)]
    weighted += [(piece, 0.7 if unspaced else 0.7 / len(pieces) ** 0.5) for piece in pieces]
    hashed = [(zlib.crc32(name.encode(errors="replace")), weight) for name, weight in weighted]
    return tuple((code % WIDTH, weight if code >> 31 else -weight) for code, weight in hashed)
