import json

from tests.pipeline import reviewpulse


def classified(*arguments, **options):
    result = reviewpulse("classify", *arguments, **options)
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def test_a_text_column_is_enough():
    [line], _ = classified("-", input="text\nSince the update I cannot log in\n")
    assert line.pop("score") < 0.5
    assert line.pop("id")
    assert line == {"sentiment": "negative", "issue": "login", "also": ["update"], "language": "en"}


def test_lines_keep_the_files_order_across_apps_and_a_bad_row_is_reported(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("app,stars,text\nA,5,Love it\nB,1,التطبيق لا يعمل\nA,9,Odd stars\nA,3,\nB,4,Muy buena\n", "utf-8")
    lines, errors = classified(path)
    assert [(line["language"], line["sentiment"], line["score"] is None) for line in lines] == [
        ("en", "positive", False),
        ("ar", "negative", False),
        ("unknown", "neutral", True),
        ("other", "positive", False),
    ]
    assert "reviews.csv line 4" in errors


def test_a_missing_model_is_named():
    result = reviewpulse("classify", "-", "--model", "nowhere", input="text\nGood\n", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "nowhere is not a model folder" in result.stderr
