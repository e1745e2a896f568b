import csv
import io
import json

import pytest

from reviewpulse.export import Table, as_csv
from reviewpulse.review import Review
from tests.dashboard.sample import APP, ARABIC, MARKUP, START, fill
from tests.pipeline import put, reviewpulse


@pytest.fixture
def export(store):
    fill(store)
    put(store, [Review("Demo (simulated)", "1", START, 5, "", "Made up")], started=2)
    return lambda *flags, **options: reviewpulse("export", *flags, env={"REVIEWPULSE_REDIS": store.url}, **options)


def test_by_default_every_real_review_is_written_for_a_spreadsheet(export):
    output = export().stdout
    assert output.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(output[1:])))
    assert (len(rows), {row["app"] for row in rows}) == (484, {APP})
    assert [row["text"] for row in rows[:4]] == ["Très bien", "'=1+1", ARABIC, MARKUP]
    assert rows[-1]["time"] == "2025-01-01T00:00:00Z"


def test_json_lines_are_filtered_and_keep_the_text_as_it_is(export, tmp_path):
    export("--version", "none", "--sentiment", "positive", "--language", "en", "--out", tmp_path / "out.jsonl")
    (review,) = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert (review["text"], review["stars"], review["issue"], review["also"]) == ("=1+1", 5, "none", [])


def test_daily_counts_take_the_last_named_day_in(export):
    output = export("--daily", "--format", "jsonl", "--from", "2025-02-10", "--to", "2025-02-11").stdout
    days = [json.loads(line) for line in output.splitlines()]
    figures = [(day["day"], day["reviews"], day["negative"], day["issue_update"]) for day in days]
    assert figures == [("2025-02-10", 10, 2, 0), ("2025-02-11", 74, 63, 60)]
    assert days[0]["mean_stars"] == 4.4


@pytest.mark.parametrize(
    ("flags", "message"),
    [(("--app", "Hoodhood"), f"The store has: Demo (simulated), {APP}"), (("--from", "11/02/2025"), "is no date")],
)
def test_a_wrong_filter_is_named_and_spoils_no_file(export, tmp_path, flags, message):
    (path := tmp_path / "kept.csv").write_text("kept")
    assert message in export(*flags, "--out", path, check=False).stderr
    assert path.read_text() == "kept"


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(1)", "\t=1", "＝1", "a;=1", "a\n=1", 'a";=1', 'a",=1'])
def test_no_cell_becomes_a_formula_whichever_sign_a_spreadsheet_splits_at(text, delimiter):
    written = "".join(as_csv(Table(("text", "version"), [(text, text)])))
    cells = [cell for row in csv.reader(io.StringIO(written), delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]
