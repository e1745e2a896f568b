import numpy as np
import pytest
from gensim.models import KeyedVectors

from reviewpulse.errors import UserError
from reviewpulse.models.training.recipe import recipe_named
from reviewpulse.models.training.terms import fit_terms
from reviewpulse.models.training.vectors import word_vectors


def vectors_of(source):
    recipe = recipe_named("cnn").changed({"vectors": str(source), "dimensions": 3})
    vocabulary, documents = fit_terms(recipe, ["good fine bad app"] * 2)
    table = word_vectors(recipe, vocabulary, documents, seed=0)
    return {term: table[vocabulary.encode(term)[0]] for term in vocabulary.terms}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("w2v.txt", {}),
        ("w2v.bin", {"binary": True}),
        ("w2v.bin.gz", {"binary": True}),
        ("glove.txt", {"write_header": False}),
    ],
)
def test_a_users_vectors_are_read_and_words_without_one_get_zeros(tmp_path, name, options):
    saved = KeyedVectors(4)
    saved.add_vectors(["good", "fine", "bad"], [[1, 1, 0, 2], [1, 1, 0, 2], [-1, 0, 3, 0]])
    saved.save_word2vec_format(str(tmp_path / name), **options)
    vectors = vectors_of(tmp_path / name)
    assert vectors["good"].tolist() == vectors["fine"].tolist() != vectors["bad"].tolist()
    assert vectors["app"].tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize("method", ["skip-gram", "fasttext", "learned"])
def test_vectors_can_come_from_the_texts_alone(method):
    assert all(np.isfinite(vector).all() and vector.any() for vector in vectors_of(method).values())


@pytest.mark.parametrize("content", [None, b"", b"text,label\nnice app,positive\n", b"\x80\x04\x95 pickled"])
def test_a_file_that_holds_no_vectors_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(UserError, match=r"vectors\.txt"):
        vectors_of(tmp_path / "vectors.txt")
