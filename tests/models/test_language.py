import pytest

from reviewpulse.producers.files import ReadOptions, open_files

SAMPLES = {
    "en": [
        "ok",
        "No",
        "Super",
        "gud",
        "vry nice",
        "dont wrk",
        "nyc app",
        "5/5",
        "👍",
        ":(",
        "(ツ) nice",
        "Umrah permit",
    ],
    "ar": ["ممتاز", "ما يشتغل", "very good app, really easy to use شكرا", "ما اقدر اسوي login", "شگد حلو", "7elw ktir"],
    "other": [
        "این برنامه خیلی خوبه",
        "برنامه باز نمیشه",
        "یہ ایپ بہت اچھی ہے",
        "No funciona",
        "L'app si blocca dopo l'aggiornamento",
        "De app werkt niet meer",
        "L'application ne marche pas",
        "Aplikasi tidak bisa dibuka",
        "app bahut acha hai",
        "Çok güzel",
        "Programu hii ni nzuri sana",
        "Не работает",
        "很好",
        "Spotify很好用",
        "बहुत अच्छा",
        "...",
        "---",
    ],
    "unknown": ["", " \n", "\u200f"],
}


@pytest.mark.parametrize(("language", "text"), [(name, text) for name, texts in SAMPLES.items() for text in texts])
def test_the_text_decides_the_language(label, language, text):
    assert label(text)[0].language == language


@pytest.mark.parametrize("name", ["app_store_scraper_italian.csv", "apple_rss_dutch.json"])
def test_real_foreign_reviews_are_other(classifier, shared, name):
    [file] = open_files([shared / "data" / "formats" / name], ReadOptions())
    texts = [text for chunk in file.chunks() for text in chunk.reviews.texts]
    languages = [labels.language for labels in classifier.classify(texts, [0] * len(texts)).labels]
    assert languages.count("other") >= 0.9 * len(texts)
