import gzip
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewpulse.errors import UserError
from reviewpulse.producers.files import ReadOptions, content, open_files, workbook
from reviewpulse.producers.files.cells import app_of_file
from reviewpulse.producers.files.table import MAX_ROW
from reviewpulse.review import MAX_TEXT
from tests.pipeline import put

FORMATS = {
    "google_play_scraper.csv": 60,
    "app_store_scraper_italian.csv": 60,
    "app_store_scraper_semicolon.csv": 60,
    "apple_rss_dutch.json": 50,
    "spotify_2022.csv": 60,
    "spotify_labelled.csv": 60,
    "reviews_com.example.app_202510.csv": 45,
    "reviews_com.example.app_202511.csv": 2,
}


@pytest.mark.parametrize(("name", "count"), FORMATS.items())
def test_real_exports_need_no_flags(read, shared, name, count):
    reviews, rejected = read(shared / "data/formats" / name)
    assert (len(set(reviews.ids)), rejected) == (count, [])


@pytest.mark.parametrize("months", [(10, 11), (11, 10)])
def test_a_review_edited_in_a_later_month_counts_once(read, shared, store, months):
    files = {month: read(shared / f"data/formats/reviews_com.example.app_2025{month}.csv").reviews for month in months}
    for reviews in files.values():
        put(store, reviews)
    [edited] = set(files[10].ids) & set(files[11].ids)
    assert store.reviews.count("com.example.app") == 46
    assert store.reviews.get("com.example.app", edited).stars == 5


@pytest.mark.parametrize(
    ("saved", "texts"),
    [
        ("text\nNA\nnull\n1\n\nGood, but slow; very\ntext\n", ["NA", "null", "1", "Good, but slow; very", "text"]),
        ("Title,Body,Rating\nHi,There,5\nOnly,,4\n,,3\n", ["Hi\nThere", "Only", ""]),
        ('text\tstars\n"Premium" is a joke\t1\n', ['"Premium" is a joke']),
        ("text,stars\none,1\ntext,stars\ntwo\nthree,3,,\n", ["one", "two", "three"]),
        ("text,stars\n" + "a" * MAX_TEXT + ",1", ["a" * MAX_TEXT]),
        ("text,stars\n", []),
        ("[]", []),
        ('{"text": "alone", "tags": ["a"]}', ["alone"]),
        ('{"feed": {"title": {"label": "Reviews"}, "entry": {"content": {"label": "alone"}}}}', ["alone"]),
        ('{"text": 1.50}\n{"title": "late key", "text": NaN}', ["1.50", "late key"]),
        ('{"reviews": [{"comments": [{"userComment": {"text": "nested", "starRating": 2}}]}]}', ["nested"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_texts_are_kept_as_written(read, saved, texts):
    reviews, rejected = read(saved)
    assert (reviews.texts, rejected) == (texts, [])


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (b"PRIVATE,6,", "stars are not a whole number"),
        (b"PRIVATE,4.5,", "stars are not a whole number"),
        (b",,PRIVATE", "neither text nor stars"),
        (b"PRIVATE, with a comma,1,2.0", "it has 4 cells, and the header 3"),
        (b'"PRIVATE,1,', "never closed"),
        (b"PRIVATE \xff,1,", "not valid in the file's encoding"),
        (b"PRIVATE,1," + b"9" * 101, "version is over the limit of 100"),
        (b"a" * (MAX_TEXT + 1) + b",1,", "text is over the limit of 50,000"),
        (b"a" * 3 * MAX_ROW, "over the limit of 1,000,000 characters a row"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_row_is_rejected_with_its_line_and_the_rest_go_on(read, row, reason):
    reviews, [rejection] = read('text,stars,version\n"سطر\nآخر",1,\n'.encode() + row + b'\nnext,2,\n"a, b",3,\n')
    assert reviews.texts == ["سطر\nآخر", "next", "a, b"]
    assert rejection.startswith("line 4: ") and reason in rejection and "PRIVATE" not in rejection


def test_a_workbook_gives_its_sheets_of_reviews_with_their_row_numbers(read, tmp_path):
    book = openpyxl.Workbook()
    for name in ("May", "June", "Hidden"):
        sheet = book.create_sheet(name)
        sheet["C3"], sheet["D3"], sheet["C4"], sheet["C5"], sheet["D5"] = "text", "stars", 1, name, "#REF!"
    sheet.sheet_state = "hidden"
    book.save(tmp_path / "tune.xlsx")
    reviews, rejected = read(tmp_path / "tune.xlsx")
    assert (reviews.texts, rejected) == (["1", "1"], ["row 5: its stars are not a whole number from 1 to 5"] * 2)


def test_a_bad_json_line_costs_only_itself(read):
    reviews, rejected = read('{"text": \n{"text": "\\ud83d"}\n\n[1]\n{"text": "good"}', "tune.jsonl")
    assert (reviews.texts, [line[:6] for line in rejected]) == (["good"], ["line 1", "line 2", "line 4"])


@pytest.mark.parametrize(
    ("saved", "options", "message"),
    [
        ("", {}, "the file is empty"),
        ("opinion;stars\ngood;5", {}, "among 'opinion', 'stars'. .* --text-column"),
        ("text," * MAX_ROW, {}, "line 1: it is over the limit"),
        ('[{"opinion": "good"}]', {}, "--text-column"),
        ("text\ngood", {"columns": {"stars": "note"}}, "no column is named 'note'"),
        ("text\nCafé".encode("cp1252"), {}, "line 2 is not UTF-8 .* --encoding"),
        ("text\nلا يعمل".encode("cp1256"), {}, "--encoding"),
        ("text\ngood", {"encoding": "base64"}, "not a text encoding"),
        ("text\ngood", {"timezone": "Mars"}, "--timezone Mars"),
        ("text\ngood", {"app": "a" * 201}, "--app"),
        ("text,score\n" + "good,9\n" * 5, {}, "--stars-column"),
        ('[{"text": "good"}', {}, "not valid JSON"),
        ("[" * 100_000, {"name": "tune.json"}, "not valid JSON"),
        (gzip.compress(b"text\ngood", mtime=0)[:-4], {}, "cut short"),
        (b"PK\x03\x04 and no more", {}, "cannot be read as an xlsx workbook"),
        ('text\n"' + "line\n" * MAX_ROW, {}, "line 2 opens a quote that runs past the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_is_refused_with_its_cause(read, saved, options, message):
    with pytest.raises(UserError, match=rf"tune\.\w+: .*{message}"):
        read(saved, **options)


def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    for module in (content, workbook):
        monkeypatch.setattr(module, "MAX_UNPACKED", 1 << 20)
    rows, archive = b"text\n" * 300_000, io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", rows)
    for packed in (gzip.compress(rows), archive.getvalue()):
        with pytest.raises(UserError, match="over the limit of 1 MB"):
            read(packed)


PIECES = [b'"', b",", b"\n", b"\r", b"\xff", b"\0", b"{", b"}", b"[", b"]", b":", b'"text"', b"5", b"2025-05-04", b"/"]


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.sampled_from([b"", b"text,time,stars,app\n", b'{"text":']), st.lists(st.sampled_from(PIECES)).map(b"".join))
def test_any_bytes_give_valid_reviews_or_a_message(read, start, rest):
    try:
        reviews, _ = read(start + rest, encoding="utf-8")
    except UserError as error:
        assert "tune.csv: " in str(error)
    else:
        for review in reviews:
            assert (review.text.encode() or review.stars) and review.app.isprintable() and 0 <= review.stars <= 5


def test_flags_name_the_columns_and_the_encoding(read):
    columns = {"text": "avis", "stars": "NOTE", "time": "none"}
    reviews, _ = read(
        "Avis;Note;Date;app\nTrès bien;5;hier;x".encode("cp1252"), columns=columns, encoding="cp1252", app="T"
    )
    assert (reviews.texts, reviews.stars, reviews.times, reviews.apps) == (["Très bien"], [5], [0], ["T"])


@pytest.mark.parametrize(
    ("name", "cells", "kept"),
    [
        ("id", ["6971209729.0", "gp:AOq"], ["6971209729", "gp:AOq"]),
        ("id", ["6.97E+09", "6.97E+09", "NA", "r1"], ["r1"]),
        ("id", ["101", "102"], []),
        ("id", ["com.example.tune"] * 20, []),
        ("review_id", ["1", "2", "3"], []),
        ("review_id", ["101", "102"], ["101", "102"]),
    ],
)
def test_only_a_stores_id_identifies_a_review(read, name, cells, kept):
    ids = read(f"{name},text\n" + "".join(f"{cell},good\n" for cell in cells)).reviews.ids
    assert len(set(ids)) == len(cells)
    assert [it for it in ids if len(it) < 16 or it in cells] == kept


@pytest.mark.parametrize(
    ("name", "app"),
    [
        ("tune_2025-05-04 (1).csv.gz", "tune"),
        ("Copy of Tune May 2025.XLSX", "Tune"),
        ("Tune - Copy (2).csv", "Tune"),
        ("20250504T101500Z_tune copy 2.jsonl", "tune"),
        ("com.example.tune_202510.csv", "com.example.tune"),
        ("tune_04-05-2025_ios.csv", "tune_ios"),
        ("2048 copycat 365.csv", "2048 copycat 365"),
        ("2025-05.csv", "reviews"),
    ],
)
def test_the_app_is_the_files_name_without_dates_or_copy_marks(name, app):
    assert app_of_file(name) == app


def test_a_folder_gives_its_review_files_with_further_columns(tmp_path):
    for name in ("b.csv", "old/a.tsv", "notes.txt", ".hidden.csv", "~$b.xlsx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text,Label\n,lost\ngood, kept")
    files = open_files([tmp_path], ReadOptions())
    assert [file.app for file in files] == ["b", "a"]
    assert [chunk.extra for chunk in files[0].chunks(["label"])] == [{"label": ["kept"]}]


def test_standard_input_may_be_packed_and_can_be_read_twice(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"text\ngood"))))
    [file] = open_files(["-"], ReadOptions())
    assert [chunk.reviews.texts for _ in range(2) for chunk in file.chunks()] == [["good"], ["good"]]
