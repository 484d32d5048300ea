"""Bytes to text and back, without losing anything."""

import codecs
import re
from functools import lru_cache
from typing import NamedTuple

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
# Bytes that were not UTF-8, and characters that libyaml counts as line ends though no editor does.
# It is slow to compile, so it stays text until some file is not ASCII.
_UNPARSABLE = "[\ud800-\udfff\x85\u2028\u2029]"


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: bytes = b""

    @property
    def _errors(self) -> str:
        return "surrogateescape" if self.codec == "utf-8" else "surrogatepass"

    def decode(self, data: bytes) -> str:
        return data[len(self.bom) :].decode(self.codec, self._errors)

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.codec, self._errors)


def detect_encoding(data: bytes) -> Encoding:
    """UTF-8, or what a byte order mark says, as in kubectl."""
    return next((Encoding(codec, bom) for bom, codec in _BOMS if data.startswith(bom)), Encoding())


def decode(data: bytes) -> str:
    """Text for parsing, with the same lines and columns as the file. Raises `UnicodeDecodeError`."""
    text = detect_encoding(data).decode(data)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else re.sub(_UNPARSABLE, "\ufffd", text)


@lru_cache(maxsize=1)  # Each inline string of a long list asks for the same lines.
def lines_of(text: str) -> list[str]:
    """Of decoded text, without their ends."""
    return text.split("\n")


def split_lines(text: str) -> list[str]:
    """The lines that spans count, each with its own line end."""
    return _LINE.findall(text)
