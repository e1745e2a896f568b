"""The dashboard with a million stored reviews: python -m benchmarks.dashboard [pages] [refresh] [crowd] [memory]"""

import sys
import time
import uuid
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

import psutil

from benchmarks.inputs import SPAN, START, write_distinct
from benchmarks.viewer import viewer, watching
from reviewpulse.dashboard.drawing import REFRESH_SECONDS
from reviewpulse.infra.embedded_broker import embedded_broker
from reviewpulse.infra.stack import opened_store
from reviewpulse.review import Review
from reviewpulse.settings import Settings
from tests.dashboard.serving import chromium, dashboard
from tests.pipeline import Pipeline, eventually, put

STORED = {"Few": 10_000, "Many": 1_000_000}  # each app's reviews, over one year
LATELY = 125_000  # a third app has only the newest of Many's: as busy, with an eighth of the history
PAGES = {
    "Live": ("/?app=Many", ".st-key-trend svg text"),
    "Issues": ("/issues?app=Many", ".brief .review"),
    "Releases": ("/releases?app=Many", ".changes"),
    "Reviews": ("/reviews?app=Many", ".review"),
    "Alerts": ("/alerts?app=Many", "a.incident, .nothing"),
    "Try it": ("/try?app=Many", ".trial"),
    "Live, all time": ("/?app=Many&range=all", ".st-key-trend svg text"),
    "Reviews, a search that finds nothing": ("/reviews?app=Many&range=all&search=zzzzz", ".nothing"),
}
SECONDS_TO_SHOW = """async ([path, part]) => {
    const began = performance.now();
    history.pushState({}, "", path);
    dispatchEvent(new PopStateEvent("popstate"));
    do await new Promise(requestAnimationFrame); while (!document.querySelector(part));
    return (performance.now() - began) / 1000;
}"""
BROWSERS, ROUNDS, IMPORTED = 10, 3, 300_000
REFRESHES_AN_HOUR = 3600
_ids = count()


def add_review(store, app):
    """So that no answer can be used again."""
    put(store, [Review(app, f"new-{next(_ids)}", START + SPAN - 1, 1, "1.25.0", "It stopped working")])


def cpu_seconds(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def pages(pipeline, url, server, folder):
    """From following a link to seeing the page, in a real browser that has the dashboard open."""
    with chromium() as browser:
        page = browser.new_page()
        page.goto(url + "/?app=Few")
        page.wait_for_selector(".st-key-trend svg text")

        def seconds(path, part):
            page.evaluate(SECONDS_TO_SHOW, ["/?range=nowhere", ".blank"])
            page.wait_for_selector(".card:not(.blank)", state="detached")
            add_review(pipeline.store, "Many")
            time.sleep(2)
            return page.evaluate(SECONDS_TO_SHOW, [path, part])

        for name, target in PAGES.items():
            first, *later = (seconds(*target) for _ in range(3))
            print(f"{name}: {first:.2f} s the first time, then {max(later):.2f} s")


def refresh(pipeline, url, server, folder):
    """The server's processor time for one Live page, while a review arrives before each refresh."""
    for app, stored in (STORED | {"Lately": LATELY}).items():
        with viewer(url, query=f"app={app}") as page:
            began = cpu_seconds(server)
            for _ in range(10):
                add_review(pipeline.store, app)
                time.sleep(REFRESH_SECONDS)
                page.refresh()
            print(f"Live with {stored:,} reviews ({app}): {100 * (cpu_seconds(server) - began):.0f} ms a refresh")


def crowd(pipeline, url, server, folder):
    """An import at full speed, alone and while ten browsers watch that very app, turn and turn about."""
    path, rates, loads, waits = write_distinct(folder / "import.csv", IMPORTED, seed=1), {0: [], BROWSERS: []}, [], []
    for browsers in (0, BROWSERS) * ROUNDS:
        add_review(pipeline.store, "Busy")
        with ExitStack() as exits:
            refreshes = [exits.enter_context(watching(url, "app=Busy")) for _ in range(browsers)]
            pipeline.start("replay", path, "--app", "Busy", stdout=DEVNULL, stderr=DEVNULL)
            eventually(lambda: pipeline.store.reviews.count("Busy") > 1)
            began, cpu, head_start = time.perf_counter(), cpu_seconds(server), pipeline.store.reviews.count("Busy")
            eventually(lambda: pipeline.store.reviews.count("Busy") > IMPORTED)
            seconds = time.perf_counter() - began
        rates[browsers].append(round((IMPORTED - head_start) / seconds))
        if browsers:
            loads.append((cpu_seconds(server) - cpu) / seconds)
            waits += [wait for each in refreshes for wait in each]
        pipeline.store.write.remove("Busy")
    print(f"Reviews a second alone: {rates[0]}; watched: {rates[BROWSERS]}")
    print(f"Slowdown: {1 - median(rates[BROWSERS]) / median(rates[0]):.0%}")
    print(f"The dashboard took {median(loads):.0%} of a core, and a refresh {median(waits):.2f} s")


def memory(pipeline, url, server, folder):
    """An hour's refreshes, each after a new review, with no wait between them."""
    with viewer(url, query="app=Many") as page:
        for done in range(1, REFRESHES_AN_HOUR + 1):
            add_review(pipeline.store, "Many")
            page.refresh()
            if done % (REFRESHES_AN_HOUR // 6) == 0:
                print(f"After {done:,} refreshes: {psutil.Process(server.pid).memory_info().rss / 1e6:.1f} MB")


def main(names):
    with ExitStack() as exits:
        folder = Path(exits.enter_context(TemporaryDirectory()))
        store = exits.enter_context(opened_store(Settings(home=str(folder))))
        kafka = exits.enter_context(embedded_broker("reviews"))
        pipeline = exits.enter_context(Pipeline(kafka, store, f"benchmark-{uuid.uuid4().hex}"))
        pipeline.start_worker()
        for app, stored in STORED.items():
            pipeline.run("replay", write_distinct(folder / "reviews.csv", stored), "--app", app)
        header, *rows = (folder / "reviews.csv").read_text("utf-8").splitlines(keepends=True)
        (folder / "reviews.csv").write_text(header + "".join(rows[-LATELY:]), "utf-8")
        pipeline.run("replay", folder / "reviews.csv", "--app", "Lately")
        pipeline.wait_for(sum(STORED.values()) + LATELY)
        url, server = exits.enter_context(dashboard(store.url))
        for part in (pages, refresh, crowd, memory):
            if not names or part.__name__ in names:
                part(pipeline, url, server, folder)


if __name__ == "__main__":
    main(sys.argv[1:])
