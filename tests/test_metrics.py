import re
from collections import Counter
from pathlib import Path

import pytest
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from harness import samples
from streamer.app.metrics import MAX_SOURCE_CHARS, MAX_SOURCES, OTHER_SOURCE, Metrics
from streamer.pipeline.events import events_of
from tests.http.counting import Clock, scored, tables

TYPOS = "The servce was terible"
CLEAN = "The service was good and the food was good"


def values(metrics, name):
    """As Prometheus reads them, by the labels' values in the order of their names."""
    families = text_string_to_metric_families(generate_latest(metrics.registry).decode())
    found = [sample for family in families for sample in family.samples if sample.name == f"streamer_{name}"]
    return {"/".join(value for _, value in sorted(sample.labels.items())): sample.value for sample in found}


def from_sources(*sources):
    return scored([{"source": source, "text": TYPOS} for source in sources])


def test_the_reference_lists_exactly_the_declared_metrics():
    metrics = Metrics(tables())
    metrics.count_posts(from_sources("a"))
    counters = metrics.offset_resets, metrics.unreadable_records, metrics.stray_records
    for by_topic in (metrics.lag, metrics.lag_seconds, *counters):
        by_topic.labels("posts")
    declared = {
        (family.name + "_total" * (family.type == "counter"), family.type, *sorted(family.samples[-1].labels))
        for family in metrics.registry.collect()
        if family.name.startswith("streamer_")
    }
    page = (Path(__file__).parents[1] / "docs/metrics.md").read_text()
    rows = re.findall(r"^\| `(streamer_\w+)` \| (\w+) \|(.*?)\|", page, re.MULTILINE)
    assert {(name, kind, *sorted(re.findall(r"\w+", labels))) for name, kind, labels in rows} == declared


def test_the_counters_equal_the_sums_over_the_events():
    metrics, posts, words, errors = Metrics(tables()), Counter(), Counter(), Counter()
    for start in (0, 300):
        batch = scored([*samples.posts(300, start), {"source": "social", "text": "Sehr gut", "lang": "de"}])
        metrics.count_posts(batch)
        for event in events_of(batch):
            posts[f"{(event['sentiment'] or {'label': 'none'})['label']}/{event['source']}"] += 1
            words[event["source"]] += event["spelling"]["words"]
            errors[event["source"]] += event["spelling"]["errors"]
    assert posts["none/social"] >= 2 and errors.total() > 50
    assert Counter(values(metrics, "posts_total")) == posts
    assert values(metrics, "words_total") == words
    assert values(metrics, "spelling_errors_total") == errors


def test_an_empty_batch_counts_nothing():
    metrics = Metrics(tables())
    metrics.count_posts(scored([]))
    assert values(metrics, "posts_total") == {}


def test_the_error_ratio_is_of_the_last_five_minutes():
    metrics = Metrics(tables(), clock=(clock := Clock()))
    metrics.count_posts(scored([{"source": "a", "text": TYPOS}, {"source": "wordless", "text": "42"}]))
    assert values(metrics, "spelling_error_ratio") == {"a": 2 / 4}
    clock.now += 299
    metrics.count_posts(scored([{"source": "a", "text": CLEAN}]))
    assert values(metrics, "spelling_error_ratio") == {"a": 2 / 13}
    clock.now += 1
    assert values(metrics, "spelling_error_ratio") == {"a": 0}
    metrics.count_posts(scored([{"source": "a", "text": CLEAN}]))  # In the slot of the first batch
    assert values(metrics, "spelling_error_ratio") == {"a": 0}
    clock.now += 300
    assert values(metrics, "spelling_error_ratio") == {}
    assert values(metrics, "words_total")["a"] == 22


def test_sources_past_the_cap_share_one_label():
    metrics = Metrics(tables())
    for _ in range(2):
        metrics.count_posts(from_sources(*(f"s{number}" for number in range(MAX_SOURCES + 30))))
    assert values(metrics, "words_total") == {f"s{n}": 8 for n in range(MAX_SOURCES)} | {OTHER_SOURCE: 30 * 8}


def test_named_sources_start_at_zero_and_are_the_only_ones():
    metrics = Metrics(tables(), ["a", "b", "a"])
    assert values(metrics, "words_total") == {"a": 0, "b": 0}
    metrics.count_posts(from_sources("a", "c", "d"))
    assert values(metrics, "words_total") == {"a": 4, "b": 0, OTHER_SOURCE: 8}


def test_a_source_stays_text():
    metrics, odd = Metrics(tables()), 'a"} 1\nstreamer_ready 7\\'
    metrics.count_posts(from_sources(odd))
    assert values(metrics, "words_total") == {odd: 4}
    assert values(metrics, "ready") == {"": 0}


@pytest.mark.parametrize("named", [False, True])
def test_long_sources_get_short_labels_that_are_distinct_and_the_same_everywhere(named):
    start = "x" * MAX_SOURCE_CHARS
    sources = [start, start + "1", start + "2", start * 30]
    one, another = (Metrics(tables(), sources if named else []) for _ in range(2))
    one.count_posts(from_sources(*sources, start + "2"))
    another.count_posts(from_sources(start + "2", *reversed(sources)))
    words = values(one, "words_total")
    assert words == values(another, "words_total") and list(words.values()) == [4, 4, 8, 4]
    assert one.recent()[1] == list(words) and {len(label) for label in words} == {64, 77}


def test_no_source_is_taken_for_the_rest():
    metrics = Metrics(tables(), [OTHER_SOURCE])
    metrics.count_posts(from_sources(OTHER_SOURCE, OTHER_SOURCE, "a", "b", "c"))
    assert values(metrics, "words_total") == {"other~d9298a10d1b0": 8, "other": 12}


@pytest.mark.parametrize("size", [2, 800])
def test_posts_over_an_hour_old_are_counted(size):
    metrics = Metrics(tables(), clock=(clock := Clock()))
    ages = {"archive": 3700, "live": 3500}
    posts = [{"source": s, "text": "", "created_at": clock.now - ages[s]} for s in ages for _ in range(size)]
    metrics.count_posts(scored(posts))
    assert values(metrics, "old_posts_total") == {"archive": size, "live": 0}
