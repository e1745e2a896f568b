"""JSON and JSON Lines, flat or nested as the stores' APIs answer."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from reviewpulse.errors import UserError
from reviewpulse.producers.files.columns import header_score, no_text_column
from reviewpulse.producers.files.content import LONG_LINE, Content
from reviewpulse.producers.files.options import ReadOptions
from reviewpulse.producers.files.table import TOO_LONG, Batch, Fault, Table, batch_sizes

MAX_DOCUMENT = 1 << 28
_START = re.compile(r'\s*(\[\s*[{\]]|\{\s*["}])')
_SUFFIX = re.compile(r"\.(json|jsonl|ndjson)(\.gz)?$", re.IGNORECASE)
_LINES_SUFFIX = re.compile(r"\.(jsonl|ndjson)(\.gz)?$", re.IGNORECASE)
_TWO_LINES = re.compile(r"\s*\{.*\} *\n\s*[^\s\]},]")
_HEAD_RECORDS = 10_000
_DEPTH = 6
# The stores' wrappers around a value: these keys are no part of a column's name.
_WRAPPERS = {"attributes", "label", "userComment", "seconds"}

Path = tuple[str | int, ...]
Numbered = list[tuple[int, Any]]

# Numbers stay as written, so that version 5.10 is not 5.1.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False).decode


def is_json(content: Content, head: str) -> bool:
    return bool(_START.match(head) or (head.strip() and _SUFFIX.search(content.name)))


def json_table(content: Content, head: str, options: ReadOptions) -> Table:
    if _LINES_SUFFIX.search(content.name) or _TWO_LINES.match(head):
        return _table(content.name, "line", partial(_lines, content), options)
    if content.size > MAX_DOCUMENT:
        raise UserError(f"over the limit of {MAX_DOCUMENT >> 20} MB for one JSON document; save it as JSON Lines")
    with content.text() as file:
        try:
            document = _decode(file.read().removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise UserError(f"not valid JSON: {error}") from None
    return record_table(content.name, _records_in(document, options), options)


def record_table(name: str, records: Sequence[Any], options: ReadOptions) -> Table:
    def blocks() -> Iterator[tuple[Numbered, float]]:
        numbered, sizes = enumerate(records, 1), batch_sizes(128, 2048)
        while block := list(islice(numbered, next(sizes))):
            yield block, block[-1][0] / len(records)

    return _table(name, "record", blocks, options)


def _records_in(document: Any, options: ReadOptions) -> list[Any]:
    """The list of reviews, however it is wrapped, or else the one review."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    readings = [*_lists(document, _DEPTH), _transposed(document), [document]]
    best = max(readings, key=lambda records: header_score(list(_paths(records[:100])), options))
    return best or [document]


def _transposed(document: dict[str, Any]) -> list[Any]:
    """Records from whole columns, which is how pandas writes JSON unless told otherwise."""
    records: dict[object, dict[str, Any]] = {}
    for name, column in document.items():
        if isinstance(column, dict) and all(map(str.isdigit, column)):
            rows = [(int(row), cell) for row, cell in column.items()]
        else:
            rows = list(enumerate(column)) if isinstance(column, list) else []
        for row, cell in rows:
            records.setdefault(row, {})[name] = cell
    return list(records.values())


def _lists(value: dict[str, Any], depth: int) -> Iterator[list[Any]]:
    for key, inner in value.items():
        if isinstance(inner, list):
            yield inner
        elif key == "entry":  # Apple's feed does not wrap a single review in a list
            yield [inner]
        elif isinstance(inner, dict) and depth:
            yield from _lists(inner, depth - 1)


def _lines(content: Content) -> Iterator[tuple[Numbered, float]]:
    first = 1
    for lines, progress in content.lines(first):
        yield [(number, _record(line)) for number, line in enumerate(lines, first) if not line.isspace()], progress
        first += len(lines)


def _record(line: str) -> Any:
    try:
        return _decode(line.removeprefix("\ufeff"))
    except ValueError, RecursionError:
        return line.rstrip()


def _table(name: str, unit: str, blocks: Callable[[], Iterator[tuple[Numbered, float]]], options: ReadOptions) -> Table:
    head = [record for _, record in islice(chain.from_iterable(block for block, _ in blocks()), _HEAD_RECORDS)]
    paths = _paths(head) if head else {options.columns.get("text", "text"): ()}
    if not header_score(list(paths), options):
        raise no_text_column(paths, options)

    def batches(wanted: Sequence[int]) -> Iterator[Batch]:
        path_of = list(paths.values())
        for block, progress in blocks():
            faults = [_fault(at, it) for at, it in block if not isinstance(it, dict)]
            records = {at: record for at, record in block if isinstance(record, dict)}
            columns = {column: _cells(list(records.values()), path_of[column]) for column in wanted}
            yield Batch(list(records), columns, progress, faults)

    return Table(name, unit, list(paths), batches)


def _fault(position: int, value: Any) -> Fault:
    return Fault.of(position, TOO_LONG if value == LONG_LINE else "it is not a JSON object", value)


def _paths(records: Sequence[Any]) -> dict[str, Path]:
    """From each column's name to the way to its value."""
    shapes = {(*it, *map(type, it.values())): it for it in records if isinstance(it, dict)}
    nested = [it for it in records[:200] if isinstance(it, dict)]
    paths: dict[str, Path] = {}
    for record in chain(shapes.values(), nested):
        for path in _leaves(record, ()):
            names = [key for key in path[1:] if isinstance(key, str) and key not in _WRAPPERS]
            lifted = names and (path[0] == "attributes" or "userComment" in path)
            paths.setdefault(".".join(names if lifted else [str(path[0]), *names]), path)
    return paths


def _leaves(value: Any, path: Path) -> Iterator[Path]:
    if isinstance(value, dict) and len(path) < _DEPTH:
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        yield from _leaves(value[0], (*path, 0))
    else:
        yield path


def _cells(values: list[Any], path: Path) -> Sequence[str]:
    for key in path:
        if isinstance(key, str):
            values = [value.get(key) if isinstance(value, dict) else None for value in values]
        else:
            values = [value[0] if value and isinstance(value, list) else None for value in values]
    return [value if isinstance(value, str) else _spelled(value) for value in values]


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)
