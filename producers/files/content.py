"""A file's bytes, unpacked, to be read any number of times."""

import codecs
import gzip
import io
import json
import os
import re
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from reviewpulse.errors import UserError
from reviewpulse.producers.files.table import MAX_ROW, batch_sizes

STANDARD_INPUT = Path("-")
MAX_UNPACKED = 1 << 30
UNDECODABLE = re.compile("[\ud800-\udfff]")
LONG_LINE = "\udc01"  # stands in for a line over the limit

# No valid text holds a lone surrogate, so the row that gets one can be told and rejected.
codecs.register_error("reviewpulse.mark", lambda error: ("\udcff", getattr(error, "end")))  # noqa: B009


class Content:
    """Pipes and gzip go through an unnamed temporary file, so that damage is found before anything is sent."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.name = "stdin" if path == STANDARD_INPUT else UNDECODABLE.sub("?", path.name)
        self._path = path
        self._copy: IO[bytes] | None = None
        if path == STANDARD_INPUT:
            self._keep(sys.stdin.buffer)
        elif not path.is_file():
            with path.open("rb") as pipe:
                self._keep(pipe)
        if self.start(2) == b"\x1f\x8b":
            self._unpack()
        with self.binary() as file:
            self.size = file.seek(0, io.SEEK_END)
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise UserError(f"--encoding {encoding} is not a text encoding; try cp1252 or cp1256") from None
        self._declared = encoding is not None
        self._encoding = encoding or json.detect_encoding(self.start(4))  # UTF-8, -16 or -32, marked or not

    def binary(self) -> io.BufferedReader:
        if self._copy is None:
            return self._path.open("rb")
        file = open(self._copy.fileno(), "rb", closefd=False)  # noqa: SIM115
        file.seek(0)
        return file

    def start(self, size: int) -> bytes:
        with self.binary() as file:
            return file.read(size)

    def text(self) -> io.TextIOWrapper:
        """Every kind of line end reads as a line feed."""
        return io.TextIOWrapper(self.binary(), self._encoding, errors="reviewpulse.mark")

    def lines(self, first: int) -> Iterator[tuple[list[str], float]]:
        """Blocks of lines from the one numbered `first`, with the share read. An endless line is never held."""
        with self.text() as file:
            for _ in range(first - 1):
                file.readline()
            for size in batch_sizes(1 << 14, 1 << 18):
                lines = io.StringIO(file.read(size) + file.readline(MAX_ROW)).readlines()
                if not lines:
                    return
                if len(rest := lines[-1]) >= MAX_ROW:
                    lines[-1] = LONG_LINE + "\n"
                    while rest and not rest.endswith("\n"):
                        rest = file.readline(MAX_ROW)
                yield lines, os.lseek(file.fileno(), 0, os.SEEK_CUR) / self.size

    def head(self) -> str:
        """Refuses a file in another encoding. A few damaged characters only cost their rows."""
        with self.text() as file:
            head = file.read(MAX_ROW + 1).removeprefix("\ufeff")
        damaged = head.count("\udcff")
        if damaged and not self._declared and 2 * damaged > len(head) - len(head.encode("ascii", "ignore")):
            line = head.count("\n", 0, head.index("\udcff")) + 1
            raise UserError(
                f"line {line} is not {self._encoding.removesuffix('-sig').upper()} text. Name the encoding, such as "
                "--encoding cp1252 (Western Windows) or --encoding cp1256 (Arabic Windows)"
            )
        return head

    def _unpack(self) -> None:
        try:
            with self.binary() as packed, gzip.open(packed) as unpacked:
                self._keep(unpacked)
        except EOFError, gzip.BadGzipFile, zlib.error:
            raise UserError("the gzip file is damaged or cut short") from None

    def _keep(self, stream: IO[bytes] | gzip.GzipFile) -> None:
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        while block := stream.read(1 << 20):
            copy.write(block)
            if copy.tell() > MAX_UNPACKED:
                raise UserError(f"over the limit of {MAX_UNPACKED >> 20:,} MB for gzip or a pipe; pass a plain file")
        copy.flush()
        self._copy = copy
