import pytest
from msgspec.structs import replace

from reviewpulse.models.papers.paper import PAPERS, Data, Experiment, Paper
from reviewpulse.models.papers.reproduction import Reproduction
from reviewpulse.models.training.recipe import recipe_named
from reviewpulse.models.training.rows import Row, Rows
from tests.labelled_reviews import SENTIMENT, made_up


def paper_of(*experiments):
    data = {name: Data(file=name) for name in ("first", "second")}
    return Paper("A paper", "macro", ["accuracy"], 0.1, 0.2, data, [replace(row, data="first") for row in experiments])


@pytest.mark.parametrize("name", PAPERS)
def test_every_experiment_names_a_model_its_settings_and_its_data(name):
    paper = Paper.named(name)
    assert len({(row.model, row.note, row.data, row.test) for row in paper.experiments}) == len(paper.experiments)
    for row in paper.experiments:
        assert {row.data, row.test} <= {"", *paper.data}
        if row.model not in ("shipped", "vader"):
            recipe_named(row.model).changed(paper.settings | row.settings | row.small)


def test_a_second_run_reuses_finished_rows_unless_their_data_changed(tmp_path):
    paper = paper_of(Experiment("svm", claimed={"accuracy": 0.5}), Experiment("naive-bayes"))

    def run(experiments, count=80):
        table = Reproduction(paper, lambda _: made_up(SENTIMENT, count), tmp_path).report(experiments).table
        return table, {path: path.stat().st_mtime_ns for path in (tmp_path / "runs").iterdir()}

    _, first = run(paper.experiments[:1])
    table, second = run(paper.experiments)
    assert first.items() < second.items()
    assert table["Claimed accuracy"].tolist() == ["0.500", ""]
    assert len(run(paper.experiments, count=90)[1]) == 4


def test_over_sampling_before_the_split_makes_noise_look_learnable(tmp_path):
    texts = made_up({"none": ["alpha", "beta", "gamma"]}, 400).texts
    noise = Rows("issue", [Row(text, "common" if number % 8 else "rare") for number, text in enumerate(texts)])
    honest = Experiment("random-forest", settings={"balance": "over", "n_estimators": 20})
    paper = paper_of(honest, replace(honest, note="leak", leak=True))
    results = Reproduction(paper, lambda _: noise, tmp_path).report(paper.experiments).results
    honest_f1, leaky_f1 = (runs[0].scores.f1.value for runs in results.values())
    assert honest_f1 < 0.65 < 0.9 < leaky_f1
