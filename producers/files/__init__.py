"""The one reader of review files: bytes to a table, a table's columns to reviews."""

from reviewpulse.producers.files.options import ReadOptions
from reviewpulse.producers.files.reader import Chunk, ReviewFile, open_files

__all__ = ["Chunk", "ReadOptions", "ReviewFile", "open_files"]
