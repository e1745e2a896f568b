"""The teacher and the papers' transformers, on a tiny untrained BERT. They need the `transformers` extra."""

import numpy as np
import pandas as pd
import pytest

from reviewpulse.models.distil import teachers
from reviewpulse.models.distil.corpus import HEADS, Recipe, text_hashes
from reviewpulse.models.training.experiment import run
from reviewpulse.models.training.recipe import recipe_named
from reviewpulse.models.training.splits import split
from tests.labelled_reviews import SENTIMENT, made_up

transformers = pytest.importorskip("transformers")
ROWS = made_up(SENTIMENT, 1500)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(" ".join(ROWS.texts).lower().split()))]
    transformers.BertTokenizer({word: place for place, word in enumerate(words)}).save_pretrained(folder)
    transformers.set_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


def test_a_papers_transformer_learns(tiny):
    _, outcome = run(recipe_named("bert").changed({"design": tiny, "learning_rate": 3e-3}), split(ROWS, 0), 0, False)
    assert outcome.scores.accuracy.value > 0.9


def test_the_teacher_learns_and_reads_new_texts_from_its_checkpoint(tiny, tmp_path, monkeypatch):
    texts = pd.DataFrame({"text": ROWS.texts, "polarity": np.equal(ROWS.labels, "positive").astype(float)})
    texts = texts.assign(app="Music", lang="en", sentiment=ROWS.labels, also="", validation=texts.index < 100)
    texts = texts.assign(issue=np.where(texts.polarity, "none", "other"))
    texts = texts.set_index(text_hashes(texts.text)).drop_duplicates("text")
    monkeypatch.setitem(teachers.RECIPES, "en", Recipe(tiny, 0, 1e-2, rounds=4, reads=len(texts)))
    no_view = {head: np.zeros((len(texts), width), np.float32) for head, width in HEADS.items()}
    monkeypatch.setattr(teachers, "linear", lambda rows, folder: no_view)
    _, first = teachers.opinions(texts, "en", tmp_path)
    assert np.mean((first["polarity"][:100, 0] > 0) == texts.polarity[:100]) > 0.9

    for shard in tmp_path.glob("en/tiny*/*.npz"):
        shard.unlink()
    _, again = teachers.opinions(texts.assign(polarity=1 - texts.polarity), "en", tmp_path)
    assert again["polarity"] == pytest.approx(first["polarity"], abs=1e-4)
