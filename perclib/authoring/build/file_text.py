"""Extracts the text of a file, even an archive or a page, to search it for answers."""

import bz2
import gzip
import io
import json
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from zipfile import BadZipFile, ZipFile

MOST_BYTES = 20_000_000  # of one archive, unpacked
DEEPEST = 3
COMPRESSED = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
JSON_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*+)"')
TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def texts_in(content: bytes, depth: int = DEEPEST) -> Iterator[str]:
    # Without its zeros, UTF-16 reads as UTF-8 does.
    yield (text := content.replace(b"\0", b"").decode(errors="ignore"))
    if "\\n" in text or '\\"' in text:  # a notebook, or a key
        yield "".join(map(_unquoted, JSON_STRING.findall(text)))
    if "</" in text:  # a page, or a part of a .docx
        yield unescape(TAG.sub("", text))
    with suppress(OSError, EOFError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError):
        for member in _members(content) if depth else ():
            yield from texts_in(member, depth - 1)


def _unquoted(string: str) -> str:
    try:
        return str(json.loads(f'"{string}"')).removesuffix("\n") + "\n"
    except ValueError:
        return ""


def _members(content: bytes) -> Iterator[bytes]:
    for magic, unpack in COMPRESSED.items():
        if content.startswith(magic):
            yield unpack(io.BytesIO(content)).read(MOST_BYTES)  # type: ignore[operator]
    if content.startswith(b"PK"):
        archive, room = ZipFile(io.BytesIO(content)), MOST_BYTES
        for entry in sorted(archive.infolist(), key=lambda entry: entry.file_size):
            if (room := room - entry.file_size) >= 0:
                yield archive.read(entry)
