import json
import shutil
import subprocess

import pytest

from reviewpulse.infra.local_redis import free_port, redis_server
from reviewpulse.infra.stack import opened_store
from reviewpulse.review import Review
from reviewpulse.settings import Settings
from reviewpulse.store import Store, keys
from tests.pipeline import eventually, put, reviewpulse

REVIEWS = [
    Review("App", "1", 1_700_000_000, 5, "1.0", "I cannot log in to my account"),
    Review("App", "2", 1_700_000_000, 5, "1.0", "I cannot log in, it says wrong password"),
    Review("Other", "1", 1_700_000_000, 5, "1.0", "Great app"),
]


def status(**options):
    return json.loads(reviewpulse("status", "--json", **options).stdout)


def test_reclassifying_moves_counts_and_keeps_corrections(pipeline):
    store = pipeline.store
    put(store, REVIEWS, model="older")
    store.write.correct("App", "2", REVIEWS[1].text, issue="registration")
    assert "3 of 3" in pipeline.run("reclassify").stderr
    assert status(env=pipeline.env)["issues"] == {"login": 1, "registration": 1, "none": 1}
    assert store.reviews.get("App", "2").model != "older"
    assert "0 of 2" in pipeline.run("reclassify", "--app", "App").stderr


def test_removing_an_app_asks_first(pipeline):
    put(pipeline.store, REVIEWS)
    assert "nothing was deleted" in pipeline.run("remove", "App", input="", check=False).stderr
    assert "App, Other" in pipeline.run("remove", "Ap", "--yes", check=False).stderr
    assert pipeline.total() == 3
    pipeline.run("remove", "App", input="y\n")
    assert (pipeline.store.apps(), pipeline.total()) == (["Other"], 1)


def test_a_copy_of_the_home_is_a_backup(home, tmp_path):
    with opened_store(Settings(home=str(home))) as store:
        put(store, REVIEWS)
        store.write.correct("App", "2", REVIEWS[1].text, issue="registration")
    shutil.copytree(home, tmp_path / "restored")
    assert status(env={"REVIEWPULSE_HOME": str(tmp_path / "restored")})["issues"] == {"none": 2, "registration": 1}


@pytest.mark.parametrize("command", ["status", "worker", "reclassify"])
def test_a_newer_store_is_refused(pipeline, command):
    pipeline.store.redis.set(keys.FORMAT, 2)
    assert "upgrade reviewpulse" in pipeline.run(command, check=False).stderr
    assert pipeline.store.redis.keys() == [keys.FORMAT.encode()]


def test_status_says_what_to_do_and_names_cannot_steer_the_terminal(pipeline):
    put(pipeline.store, [Review("A\u202eB", "1", 1_700_000_000, 5, "", "Good")])
    shown = pipeline.run("status", env={"REVIEWPULSE_KAFKA": f"127.0.0.1:{free_port()}"}).stdout
    assert "start `reviewpulse worker`" in shown
    assert "check the REVIEWPULSE_KAFKA settings" in shown
    assert "A\ufffdB 1" in shown


def test_redis_with_tls_and_a_password(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    name = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, *name]
    subprocess.run(request, check=True, capture_output=True)
    options = {"bind": "127.0.0.1", "port": 0, "tls-port": port, "requirepass": "s3cret", "tls-auth-clients": "no"}
    options |= {"tls-cert-file": certificate, "tls-key-file": key, "dir": tmp_path}
    command = [redis_server(), *(word for option, value in options.items() for word in (f"--{option}", str(value)))]
    url = f"rediss://:s3cret@127.0.0.1:{port}/0?ssl_ca_certs={certificate}"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            eventually(Store(url).redis.ping)
            result = reviewpulse("run", "--headless", env={"REVIEWPULSE_REDIS": url})
            assert json.loads(result.stdout)["total"] > 1000
            assert "Redis has appendonly no" in result.stderr
            for wrong, cause in [(url.replace("s3cret", "s3cret2"), "password"), (url.split("?")[0], "certificate")]:
                refusal = reviewpulse("status", env={"REVIEWPULSE_REDIS": wrong}, check=False).stderr
                assert cause in refusal
                assert "s3cret" not in refusal + result.stderr + result.stdout
        finally:
            server.kill()
