"""The Dockerfile's steps and the compose file's settings, without Docker."""

import re
import subprocess
from contextlib import ExitStack

import pytest

from harness.waiting import until
from streamer.dashboard.page import ASSETS
from streamer.local.kafka import LocalKafka, die_with_parent, free_port
from tests.deploy.files import COMPOSE, succeed
from tests.deploy.image import Image
from tests.http.client import Client

pytestmark = pytest.mark.system

SERVICES = COMPOSE["services"]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    yield (image := Image(tmp_path_factory.mktemp("image")))
    image.remove()


def test_any_user_can_read_the_install(image):
    assert not image.final["USER"].startswith(("0", "root"))
    assert not succeed("find", image.root / "opt", "!", "-perm", "-o=r", "-o", "-type", "d", "!", "-perm", "-o=x")


def test_the_compose_services_work_together_and_compile_nothing(image, tmp_path):
    ports = {port: str(free_port()) for port in ("9092", "29092", "29093", "6066")}

    def local(value):
        """Every host is loopback, and every port a free one."""
        pattern = r"(?:kafka|localhost|127\.0\.0\.1|(?<=//)):(\d+)"
        return re.sub(pattern, lambda found: f"127.0.0.1:{ports[found[1]]}", str(value))

    def start(name, **variables):
        settings = SERVICES[name]["environment"].items()
        env = image.env | {key: local(value).replace(f"${{{key}:-}}", "") for key, value in settings} | variables
        log = stack.enter_context((tmp_path / f"{name}.log").open("a"))
        command = image.command(SERVICES[name]["command"])
        process = subprocess.Popen(command, env=env, cwd=image.root / "opt", stderr=log, preexec_fn=die_with_parent)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    def healthy():
        assert worker.poll() is None, (tmp_path / "worker.log").read_text()
        check = map(local, SERVICES["worker"]["healthcheck"]["test"][1:])
        return subprocess.run(list(check), env=image.env, capture_output=True, check=False).returncode == 0

    settings = SERVICES["kafka"]["environment"].items()
    config = {name.removeprefix("KAFKA_").lower().replace("_", "."): local(value) for name, value in settings}
    del config["log.dirs"]
    with LocalKafka(tmp_path / "kafka", int(ports["9092"]), config=config), ExitStack() as stack:
        call, worker = Client(int(ports["6066"])), start("worker", STREAMER_HTTP_PORT=ports["6066"])
        until(healthy, every=0.3)
        feed = start("feed")
        until(lambda: re.search(rb'streamer_words_total\{source="social"\} [1-9]', call("/metrics").body))
        assert call("/").refusal[1] == "api_off"
        worker.terminate()
        assert worker.wait(30) == 0

        worker = start("worker", STREAMER_HTTP_PORT=ports["6066"], STREAMER_HTTP_TOKEN="secret")
        until(healthy, every=0.3)
        for path in ("/", "/activity", "/v1/openapi.yaml", *ASSETS):
            assert call(path, Authorization="Bearer secret").status == 200
        label = {"text": "The servce was fine", "label": "neutral"}
        for path in ("/v1/enrich?explain=true", "/v1/feedback"):
            assert call(path, label, Authorization="Bearer secret").status == 200
        until(lambda: call("/v1/model", Authorization="Bearer secret").json["examples"])
        assert feed.poll() is None
    assert "Compiling" not in (tmp_path / "worker.log").read_text()
