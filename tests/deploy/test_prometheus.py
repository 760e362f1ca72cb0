"""A real Prometheus, with the shipped rules, scrapes two real workers."""

import json
import re
import subprocess
import time
from collections import Counter
from contextlib import suppress
from urllib.parse import urlencode

import pytest
import yaml

from harness import samples
from harness.rig import Rig
from harness.waiting import until
from streamer.local.kafka import die_with_parent, free_port
from streamer.local.sample_feed import SOURCES
from tests.deploy.files import COMPOSE, DEPLOY, read, succeed
from tests.http.client import Client

pytestmark = pytest.mark.system

CONFIG = DEPLOY / "prometheus/prometheus.yml"
DASHBOARD = json.loads((DEPLOY / "grafana/dashboards/streamer.json").read_text())
VARIABLES = {"$job": "streamer", "$source": ".+", "$__rate_interval": "1m"}


class Prometheus:
    """The shipped configuration, but fast, and with the workers' addresses in place of Compose's DNS."""

    def __init__(self, folder, workers):
        config, port = read(CONFIG), free_port()
        config["global"] = {"scrape_interval": "200ms", "evaluation_interval": "500ms"}
        config["rule_files"] = [str(CONFIG.with_name(name)) for name in config["rule_files"]]
        (job,) = config["scrape_configs"]
        del job["dns_sd_configs"]
        job["static_configs"] = [{"targets": [f"127.0.0.1:{worker.port}" for worker in workers]}]
        (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        flags = [
            re.sub("=/(etc/prometheus/)?", f"={folder}/", flag) for flag in COMPOSE["services"]["prometheus"]["command"]
        ]
        self.process = subprocess.Popen(
            ["prometheus", *flags, f"--web.listen-address=127.0.0.1:{port}"], preexec_fn=die_with_parent
        )
        self.call = Client(port)

    def query(self, expression):
        """Each series' labels and value; none while Prometheus starts."""
        with suppress(ConnectionError):
            if (answer := self.call("/api/v1/query?" + urlencode({"query": expression}))).status != 503:
                assert answer.status == 200, answer.body
                return [(found["metric"], float(found["value"][1])) for found in answer.json["data"]["result"]]
        return []

    def by_source(self, expression):
        return {labels["source"]: value for labels, value in self.query(expression)}


@pytest.fixture(scope="module")
def watched(kafka, tmp_path_factory):
    """One worker has many careless posts and the other a few clean ones, so that an average of ratios is far out."""
    folder = tmp_path_factory.mktemp("prometheus")
    with Rig(kafka.address, folder) as rig:
        options = ["--partitions", 2, *(part for source in SOURCES for part in ("--metric-source", source))]
        workers = rig.start_workers(2, *options)
        prometheus = Prometheus(folder, workers)
        try:
            until(lambda: len(prometheus.query("count_over_time(streamer_ready[1m]) > 2")) == 2, every=0.2)
            rig.send("posts", [*samples.posts(4000), b"not JSON"], partition=0)
            rig.send("posts", [{"source": s, "text": "It was a good day"} for s in SOURCES] * 25, partition=1)
            rig.send("feedback", samples.labels(20))
            rig.drained()
            rig.drained("feedback")
            assert all(worker.metric("posts_total") for worker in workers)
            time.sleep(1)
            yield rig, workers, prometheus
        finally:
            prometheus.process.kill()
            prometheus.process.wait()


def test_the_recorded_rates_are_those_of_the_events(watched):
    rig, _, prometheus = watched
    words, errors, scored, negative = Counter(), Counter(), Counter(), Counter()
    for event in rig.events():
        words[event["source"]] += event["spelling"]["words"]
        errors[event["source"]] += event["spelling"]["errors"]
        if event["sentiment"]:
            scored[event["source"]] += 1
            negative[event["source"]] += event["sentiment"]["label"] == "negative"
    until(lambda: prometheus.by_source("sum by (source) (streamer_words_total)") == words, 15)
    assert prometheus.by_source("sum by (source) (streamer_spelling_errors_total)") == errors

    # rate() extrapolates each worker's counts from its own scrape times, which shifts their weights a little.
    for name, part, whole in (
        ("spelling_errors_per_word", errors, words),
        ("negative_per_scored_post", negative, scored),
    ):
        expected = pytest.approx({source: part[source] / whole[source] for source in SOURCES}, rel=0.002)
        rule = f"job_source:streamer_{name}:ratio_rate5m"
        until(lambda rule=rule, expected=expected: prometheus.by_source(rule) == expected, 30, every=0.5)
    averaged = prometheus.by_source("avg by (source) (streamer_spelling_error_ratio)")
    assert averaged["social"] < 0.6 * errors["social"] / words["social"]


def test_every_grafana_query_returns_numbers(watched):
    queries = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
    for variable in DASHBOARD["templating"]["list"][1:]:
        selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
        queries.append(f'label_replace({selector}, "value", "$1", "{label}", "(.+)")')
    for query in queries:
        filled = re.sub(r"\$[a-z_]+", lambda found: VARIABLES[found[0]], query).removesuffix(" or vector(0)")
        until(lambda filled=filled: watched[2].query(f"({filled}) >= 0"), 10)  # NaN fails the comparison.


def test_the_rules_run_and_nothing_is_about_to_fire(watched):
    prometheus = watched[2]
    groups = prometheus.call("/api/v1/rules").json["data"]["groups"]
    assert {rule["health"] for group in groups for rule in group["rules"]} == {"ok"}
    assert not prometheus.query("ALERTS")


def test_another_sites_page_cannot_read_prometheus(watched):
    answer = watched[2].call("/api/v1/query?query=up", Origin="https://example.com")
    assert answer.status == 200 and "Access-Control-Allow-Origin" not in answer.headers


def test_promtool_accepts_the_configuration_and_the_metrics(watched):
    succeed("promtool", "check", "config", CONFIG)
    for worker in watched[1]:
        succeed("promtool", "check", "metrics", input=worker.request("/metrics")[1])
