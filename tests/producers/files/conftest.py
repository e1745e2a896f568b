from typing import NamedTuple

import pytest

from reviewpulse.producers.files import ReadOptions, open_files
from reviewpulse.review import Reviews


class Read(NamedTuple):
    reviews: Reviews
    rejected: list[str]  # "line 3: the reason"


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads a path, or text or bytes saved under `name`."""
    folder = tmp_path_factory.mktemp("files")

    def read(content, name="tune.csv", **options):
        path = content
        if isinstance(content, str | bytes):
            path = folder / name
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        result = Read(Reviews(), [])
        for file in open_files([path], ReadOptions(**options)):
            for chunk in file.chunks():
                result.reviews.extend(chunk.reviews)
                result.rejected.extend(f"{it.place[len(file.name) + 1 :]}: {it.reason}" for it in chunk.rejections)
        return result

    return read
