import pytest

from reviewpulse.errors import UserError
from reviewpulse.models.training.corpora import has_nltk_data
from reviewpulse.models.training.experiment import run
from reviewpulse.models.training.recipe import recipe_named, recipes
from reviewpulse.models.training.splits import split
from tests.labelled_reviews import ISSUES, SENTIMENT, made_up

PARTS = split(made_up(ISSUES, 150), seed=0)


@pytest.mark.parametrize("name", [n for n, r in recipes().items() if (r.family, r.features) == ("classical", "tf-idf")])
def test_each_baseline_learns(name):
    _, outcome = run(recipe_named(name).changed({"balance": "weights"}), PARTS, seed=0, searching=False)
    assert outcome.scores.accuracy.value > 0.7


@pytest.mark.skipif(not has_nltk_data(), reason="needs NLTK's data")
def test_the_polarity_forest_says_which_features_matter():
    _, outcome = run(recipe_named("polarity-forest"), split(made_up(SENTIMENT, 100), 0), seed=0, searching=False)
    assert outcome.scores.accuracy.value > 0.9
    assert set(outcome.importances) == {"VADER polarity", "TextBlob subjectivity", "mean word vector"}


def test_a_search_keeps_the_best_settings():
    recipe = recipe_named("decision-tree").changed({"search": {"min_samples_leaf": [1000, 1]}})
    _, outcome = run(recipe, PARTS, seed=0, searching=True)
    assert [trial.settings["min_samples_leaf"] for trial in outcome.trials] == [1, 1000]
    assert outcome.scores.accuracy.value > 0.7


def test_every_search_names_settings_that_its_model_has():
    for recipe in recipes().values():
        for name, values in recipe.search.items():
            assert [recipe.changed({name: value}).settings[name] for value in values] == values


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"unit": 3}, "no setting 'unit'"), ({"units": "many"}, "units cannot be"), ({"epochs": 0}, "epochs cannot be")],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(UserError, match=cause):
        recipe_named("lstm").changed(settings)
