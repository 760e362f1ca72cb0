import tracemalloc

from harness import samples
from streamer.app.http.activity import CHARTED_SOURCES
from streamer.app.http.samples import KEPT_POSTS, CommonCorrections
from streamer.pipeline.events import events_of
from tests.http.counting import Clock, scored


def test_the_history_has_each_whole_second_since_the_start(serve):
    call, backend = serve()
    for source, text in (("a", "The servce was terible"), ("b", "Fine"), ("a", "Fine thanks")):
        backend.metrics.count_posts(scored([{"source": source, "text": text}]))
        backend.metrics.clock.now += 2
    history = call("/activity?source=b").json["history"]
    assert history["all"]["words"] == [4, 0, 1, 0, 2, 0]
    assert history["chosen"]["words"] == [0, 0, 1, 0, 0, 0]
    assert [(one["source"], sum(one["errors"]), sum(map(sum, one["posts"]))) for one in history["busiest"]] == [
        ("a", 2, 2),
        ("b", 0, 1),
    ]
    backend.metrics.clock.now += 301
    assert call("/activity").json["history"]["all"]["words"] == [0] * 299


def test_the_busiest_sources_are_charted_and_all_are_named(serve):
    call, backend = serve()
    backend.metrics.count_posts(scored([{"source": n, "text": "Fine"} for n in range(10) for _ in range(n + 1)]))
    backend.metrics.clock.now += 1
    history = call("/activity").json["history"]
    assert [one["source"] for one in history["busiest"]] == history["sources"][-CHARTED_SOURCES:]
    assert len(history["sources"]) == 10


def test_the_sample_is_as_published_and_each_post_is_sent_once(serve):
    call, backend = serve()
    backend.metrics.count_posts(batch := scored(samples.posts(200)))
    first, events = call("/activity").json, list(events_of(batch))
    assert len(first["posts"]) == KEPT_POSTS
    for post in first["posts"]:
        event = events[int(post["id"])]
        assert all(post[name] == event[name] for name in ("source", "text", "corrections"))
        assert post["label"] == event["sentiment"]["label"]
    for _ in range(32):
        backend.metrics.clock.now += 0.1
        backend.metrics.count_posts(batch)
    newer = call(f"/activity?run={first['run']}&after={KEPT_POSTS}").json["posts"]
    assert [post["number"] for post in newer] == [KEPT_POSTS + 1, KEPT_POSTS + 2]
    assert len(call("/activity?run=earlier&after=500").json["posts"]) == KEPT_POSTS
    assert len(call(f"/activity?run={first['run']}&after=x").json["posts"]) == KEPT_POSTS


def test_corrections_are_counted_in_any_case_and_forgotten():
    common = CommonCorrections(clock := Clock())
    common.see(scored(["The servce was terible", "The food was terible, IT WAS TERIBLE"]))
    assert common.commonest(5) == [(("terible", "terrible"), 3), (("servce", "service"), 1)]
    common.see(scored(["The servce was good"] * 1600))
    assert common.commonest(1) == [(("servce", "service"), 1601)]
    clock.now += 300
    assert common.commonest(5) == []


def test_endless_different_corrections_take_bounded_memory():
    common, batch = CommonCorrections(Clock()), scored(["The servce was terible"])
    tracemalloc.start()
    for number in range(20_000):
        batch.corrections.edits[0][0]["original"] = f"word{number}"
        common.see(batch)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1_000_000
    assert common.commonest(1) == [(("terible", "terrible"), 20_000)]
