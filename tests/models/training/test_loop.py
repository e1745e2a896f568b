import keras
import numpy as np

from reviewpulse.models.training.loop import Examples, Schedule, fit


def examples(flipped=False):
    ids = [[number % 2] * (1 + number % 3) for number in range(60)]
    return Examples(ids, {"class": np.eye(2)[[row[0] ^ flipped for row in ids]]})


def test_batches_hold_every_row_once_and_only_rows_of_one_length():
    rows = examples()
    batches = rows.batches(8, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(60))
    assert all(len(batch) <= 8 and len({len(rows.ids[row]) for row in batch}) == 1 for batch in batches)


def test_training_stops_when_validation_worsens_and_keeps_the_best_weights():
    keras.utils.set_random_seed(0)
    ids = keras.Input((None,), dtype="int32")
    mean = keras.layers.GlobalAveragePooling1D()(keras.layers.Embedding(2, 2)(ids))
    network = keras.Model(ids, {"class": keras.layers.Activation("softmax")(mean)})
    asked = []

    def train(epoch):
        asked.append(epoch)
        return examples()

    history = fit(network, train, examples(flipped=True), Schedule(20, 8, 0.05, patience=2, average=True))
    assert asked == [0, 1, 2]
    assert history["val_loss"] == sorted(history["val_loss"])
    wrong = np.array(network(np.array([[0], [1]]))["class"])[[0, 1], [1, 0]]
    assert np.isclose(-np.log(wrong).mean(), history["val_loss"][0], atol=1e-4)
