"""The text inside a compressed file or an archive, where work may have been put aside."""

from __future__ import annotations

import zlib

from afterword.signs.unsaved.survival import MAX_TEXT_BYTES

ENDINGS = (".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz", ".tar", ".zip")


def unpacked(content: bytes) -> bytes:
    """Its start, with a line end for each NUL. Any other content is returned as it is."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = zlib.decompressobj(31).decompress(content, MAX_TEXT_BYTES)
        elif content.startswith(b"BZh"):
            import bz2

            content = bz2.BZ2Decompressor().decompress(content, MAX_TEXT_BYTES)
        elif content.startswith(b"\xfd7zXZ"):
            import lzma

            content = lzma.LZMADecompressor().decompress(content, MAX_TEXT_BYTES)
        elif content.startswith(b"PK\x03\x04"):
            content = _members(content)
        elif content[257:262] != b"ustar":
            return content
    except Exception:  # each format has its own errors, and a damaged archive keeps nothing
        return b""
    return b"\n".join(filter(None, content.split(b"\0")))


def _members(content: bytes) -> bytes:
    import io
    import zipfile

    parts, room = [], MAX_TEXT_BYTES
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.infolist()[:1_000]:
            if member.file_size < room:
                parts.append(archive.read(member))
                room -= member.file_size + 1
    return b"\n".join(parts)
