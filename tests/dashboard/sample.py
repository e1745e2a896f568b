"""Six weeks of one invented app. Its last release breaks login, and the incident is still open."""

from reviewpulse.labels import Labels
from reviewpulse.review import DAY, HOUR, Review
from tests.pipeline import put

APP = "Hudhud"
START = 1_735_689_600  # 1 January 2025
LAST_DAY = START + 41 * DAY
MARKUP = '![x](/picture.png) <img src="/picture.png"> **bold** [link](/away) :red[red] $x$'
ARABIC = "Hudhud تطبيقٌ مُمتاز ولكن الإعلانات كثيرة"

PRAISE = Labels("en", "positive", "none")
TEXTS = {
    "Lovely and simple": PRAISE,
    "Too many adverts": Labels("en", "negative", "ads"),
    "The code never arrives, cannot log in": Labels("en", "negative", "login", ("update",)),
    MARKUP: Labels("en", "neutral", "<b>lost_luggage</b>"),
    ARABIC: Labels("ar", "negative", "ads"),
    "=1+1": PRAISE,
    "Très bien": Labels("other", "positive", "unknown"),
}
PRAISED, ADVERTS, LOCKED_OUT, *ODD = TEXTS


def reviews():
    for day in range(42):
        version = "1.9.0.7" if day < 30 else f"1.10.0.{day % 2}"
        for hour in range(0, 20, 2):
            stars, text = (2, ADVERTS) if hour < 4 else (5, PRAISED)
            yield Review(APP, f"{day}-{hour}", START + day * DAY + hour * HOUR, stars, version, text)
    for number in range(60):
        yield Review(APP, f"locked-{number}", LAST_DAY + 10 * HOUR + 500 * number, 1, "2.0.0", LOCKED_OUT)
    for number, text in enumerate(ODD):
        yield Review(APP, f"odd-{number}", LAST_DAY + 19 * HOUR + number, 5, "", text)


def fill(store):
    put(store, list(reviews()), lambda review: TEXTS[review.text], started=1)
    return store
