import shutil

import pytest

from reviewpulse.errors import UserError
from reviewpulse.models.folder import SHIPPED, fingerprint
from reviewpulse.models.model import load_model


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.json", None, "is not a model folder"),
        ("model.json", '{"format": 2}', "format 2; this reviewpulse reads format 1"),
        ("model.json", '{"format": 1, "kind": "shipped"', "model.json is damaged"),
        (
            "model.json",
            '{"format": 1, "kind": "shipped", "name": "x", "classes": {"sentiment": ["a", "b"]}}',
            "damaged",
        ),
        ("model.json", '{"format": 1, "kind": "shipped", "name": "x", "classes": {"issue": ["a", "b"]}}', "damaged"),
        ("weights.npz", None, "is damaged"),
        ("reader.onnx", "version https://git-lfs", "is damaged"),
    ],
)
def test_a_broken_folder_is_refused_with_the_cause(folder, name, content, message):
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(UserError, match=message):
        load_model(folder)


def test_the_fingerprint_follows_the_weights_alone(folder):
    (folder / "card.md").write_text("Another card")
    assert fingerprint(folder) == fingerprint(SHIPPED)
    (folder / "reader.onnx").write_text("other weights")
    assert fingerprint(folder) != fingerprint(SHIPPED)
