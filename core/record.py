"""The Kafka record: many reviews of one app as JSON columns, or one plain review. docs/storage.md describes both."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, ValidationError

from reviewpulse.review import (
    MAX_APP,
    NO_STARS,
    App,
    Id,
    Identities,
    Rejection,
    Review,
    Reviews,
    Stars,
    Text,
    Version,
    is_simulated,
    plausible_times,
    tidy,
)

FORMAT = 1
MOST_REVIEWS = 1000
MOST_BYTES = 256 * 1024  # a record that we write is no larger, unless it holds a single review
MAX_BYTES = 4 * 1024 * 1024  # a larger one is rejected unread

Started = Annotated[int, Meta(ge=0, le=2**45)]
Line = Annotated[str, Meta(max_length=2000)]


class Parcel(Struct):
    """What one record held."""

    reviews: Reviews  # all of one app
    rejections: list[Rejection]
    started: int = 0  # milliseconds at which their replay began; 0 if there was none

    @property
    def app(self) -> str:
        return self.reviews.apps[0]


class _Packed(Struct):
    format: Annotated[int, Meta(ge=FORMAT, le=FORMAT)]
    app: App
    ids: list[Id]
    times: list[int]
    stars: list[Stars]
    versions: list[str]
    texts: list[Text]
    started: Started = 0


class _Rejected(Struct):
    """A producer's own rejections travel this way, so that it needs no Redis."""

    format: int
    rejected: list[tuple[Line, Line, Line]]


class _Plain(Struct):
    app: App
    text: Text | None = None
    id: Id | int | None = None
    time: int | datetime | None = None
    stars: Stars | None = None
    version: Version | None = None


_decode_packed = msgspec.json.Decoder(_Packed).decode
_UNREADABLE = (ValueError, RecursionError, OverflowError)  # msgspec's and Unicode errors are ValueErrors


def pack(reviews: Reviews, started: int = 0) -> Iterator[tuple[bytes, int]]:
    """Records, each with the number of reviews in it."""
    for app, own in reviews.by_app().items():
        yield from _pack_app(app, own, started)


def _pack_app(app: str, reviews: Reviews, started: int) -> Iterator[tuple[bytes, int]]:
    count = len(reviews)
    pieces = -(-count // MOST_REVIEWS)
    if pieces == 1:
        columns = reviews.ids, reviews.times, reviews.stars, reviews.versions, reviews.texts
        record = msgspec.json.encode(_Packed(FORMAT, app, *columns, started))
        pieces = min(count, -(-len(record) // MOST_BYTES))
        if pieces == 1:
            yield record, count
            return
    for piece in range(pieces):
        yield from _pack_app(app, reviews[piece * count // pieces : (piece + 1) * count // pieces], started)


def pack_rejections(rejections: Sequence[Rejection]) -> Iterator[bytes]:
    rows = [(_printable(each.place), _printable(each.reason), each.digest) for each in rejections]
    for start in range(0, len(rows), 50):
        yield msgspec.json.encode(_Rejected(FORMAT, rows[start : start + 50]))


def _printable(line: str) -> str:
    return line[-500:].encode(errors="replace").decode()  # a file's name may be long, or not Unicode


def unpack(record: bytes | None, place: str, sent: float) -> Parcel:
    """Never raises: what cannot be read comes back as a rejection. `sent` is the record's Kafka timestamp."""
    try:
        if not record or len(record) > MAX_BYTES:
            raise ValueError(f"the record is over {MAX_BYTES:,} bytes" if record else "the record is empty")
        with suppress(*_UNREADABLE):
            return _unpack_whole(_decode_packed(record))
        # Python's parser lets invalid Unicode through, so that it costs only the review that holds it.
        fields = json.loads(record.decode("utf-8-sig", errors="surrogateescape"))
        return _unpack_with_care(fields, place, sent)
    except _UNREADABLE as error:
        return Parcel(Reviews(), [Rejection(place, _reason(error), str(sent))])


def _unpack_whole(packed: _Packed) -> Parcel:
    columns = packed.ids, packed.times, packed.stars, packed.versions, packed.texts
    _check_shape(columns, packed.app, packed.started)
    msgspec.convert(set(packed.versions), set[Version])
    _check_time(min(packed.times))
    _check_time(max(packed.times))
    return Parcel(Reviews([packed.app] * len(packed.ids), *columns), [], packed.started)


def _unpack_with_care(fields: object, place: str, sent: float) -> Parcel:
    if not isinstance(fields, dict):
        raise ValueError("the record is not a JSON object")
    if "format" not in fields:
        review = _plain_review(fields, sent)
        _check_shape([], review.app, 0)
        return Parcel(Reviews.of([review]), [])
    if (found := msgspec.convert(fields["format"], Started)) != FORMAT:
        raise ValueError(f"the record has format {found}, and this worker reads {FORMAT}: upgrade it and send again")
    if "rejected" in fields:
        rows = msgspec.json.decode(msgspec.json.encode(fields), type=_Rejected).rejected
        return Parcel(Reviews(), [Rejection(*row) for row in rows])

    columns = msgspec.convert([fields.get(name) for name in _COLUMNS.values()], list[list[Any]])
    app, started = msgspec.convert([fields.get("app"), fields.get("started", 0)], tuple[App, Started])
    _check_shape(columns, app, started)
    reviews, rejections = [], []
    for number, row in enumerate(zip(*columns, strict=True), 1):
        try:
            reviews.append(_plain_review(dict(zip(_COLUMNS, row, strict=True), app=app), sent))
        except _UNREADABLE as error:
            rejections.append(Rejection(f"{place}, review {number}", _reason(error), str(sent)))
    return Parcel(Reviews.of(reviews), rejections, started)


_COLUMNS = {"id": "ids", "time": "times", "stars": "stars", "version": "versions", "text": "texts"}


def _plain_review(fields: dict[str, Any], sent: float) -> Review:
    plain = msgspec.convert(fields, _Plain, strict=False)
    msgspec.json.encode(plain)  # refuses invalid Unicode
    text, stars = tidy(plain.text or ""), plain.stars or NO_STARS
    if not text and not stars:
        raise ValueError("the review has neither text nor stars")
    if isinstance(plain.time, datetime):
        second = int(plain.time.replace(tzinfo=plain.time.tzinfo or UTC).timestamp())
    else:
        second = int(sent) if plain.time is None else plain.time
    _check_time(second)
    id = Identities().assign([plain.app], [second], [stars], [text])[0] if plain.id is None else str(plain.id)
    return Review(plain.app, msgspec.convert(id, Id), second, stars, plain.version or "", text)


def _check_shape(columns: Sequence[list[Any]], app: str, started: int) -> None:
    if len(set(map(len, columns))) > 1:
        raise ValueError("the record's columns differ in length")
    if is_simulated(app) and not started:
        raise ValueError("an app whose name ends in (simulated) takes reviews from simulations only")
    if not is_simulated(app) and len(app) > MAX_APP:
        raise ValueError(f"the app's name is over {MAX_APP} characters")


def _check_time(second: int) -> None:
    if second not in plausible_times():
        raise ValueError("the time is before 1995 or in the future (a number must be UTC seconds)")


def _reason(error: Exception) -> str:
    match error:
        case UnicodeError():
            return "invalid Unicode"
        case json.JSONDecodeError() | RecursionError():
            return "the record is not JSON"
        case ValidationError():
            return str(error).replace("$.", "")
    return str(error)
