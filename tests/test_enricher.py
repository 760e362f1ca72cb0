import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import samples
from streamer import Enricher
from streamer.cli.display import event_line


@pytest.fixture(scope="module")
def shared():
    return Enricher()


@pytest.fixture
def enricher():
    return Enricher()


def test_an_event_has_every_field(shared):
    post = {
        "id": 1,
        "source": "reviews",
        "created_at": "2026-05-04T10:00:00Z",
        "text": "The servce was terible @acme",
        "stars": 1,
    }
    (event,) = shared.enrich([post])
    assert post["stars"] == 1 and len(post) == 5
    scores = event["sentiment"].pop("scores")
    assert list(scores) == list(samples.LABELS) and sum(scores.values()) == pytest.approx(1, abs=0.001)
    assert all(0.5 < correction.pop("confidence") <= 1 for correction in event["corrections"])
    assert event == {
        "id": "1",
        "source": "reviews",
        "created_at": "2026-05-04T10:00:00.000Z",
        "lang": "en",
        "text": "The servce was terible @acme",
        "corrected_text": "The service was terrible @acme",
        "corrections": [
            {"start_char": 4, "end_char": 10, "original": "servce", "replacement": "service"},
            {"start_char": 15, "end_char": 22, "original": "terible", "replacement": "terrible"},
        ],
        "spelling": {"words": 4, "errors": 2},
        "sentiment": {"label": "negative"},
        "model": {"base": shared.model_info()["base"], "revision": 0, "vocabulary": 0},
        "meta": {"stars": 1},
    }


@pytest.mark.parametrize(
    ("post", "lang"),
    [
        ({"text": "The servce was terible", "lang": "nl"}, "nl"),
        ({"text": "Der Kundendienst war wirklich sehr schlecht und niemand hat mir geantwortet"}, "und"),
        ({"text": "Очень плохой сервис", "lang": "und"}, "und"),
    ],
)
def test_another_language_passes_untouched(shared, post, lang):
    (event,) = shared.enrich([post])
    assert (event["lang"], event["corrected_text"], event["corrections"]) == (lang, post["text"], [])
    assert (event["sentiment"], event["spelling"]) == (None, {"words": 0, "errors": 0})


def test_empty_input_and_empty_text(shared):
    assert shared.enrich([]) == []
    events = shared.enrich(["", "", " \n", {"text": None, "lang": "en"}, {"text": float("nan")}], explain=True)
    assert [(event["text"], event["sentiment"]) for event in events] == [(t, None) for t in ("", "", " \n", "", "")]
    assert [event["lang"] for event in events] == ["und", "und", "und", "en", "und"]
    assert len({event["id"] for event in events}) == 5 and "(empty)" in event_line(events[3])


def test_explain_gives_spans_of_the_corrected_text(shared):
    (event,) = shared.enrich(["😀 On Monday the servce was terible"], explain=True)
    spans = event["sentiment"]["explanation"]
    assert spans and all(
        event["corrected_text"][span["start_char"] : span["end_char"]] == span["text"] for span in spans
    )


def test_a_bad_record_is_named_and_nothing_changes(enricher):
    with pytest.raises(ValueError, match="post 1: there is no text"):
        enricher.enrich(["fine", {"body": "x"}])
    with pytest.raises(ValueError, match="label 1: the label 'angry' is not one of negative, neutral, positive"):
        enricher.learn([{"text": "a", "label": "positive"}, {"text": "b", "label": "angry"}])
    with pytest.raises(TypeError, match="Pass a list"):
        enricher.enrich("one post")
    assert enricher.model_info() == Enricher().model_info()


@given(st.lists(st.text() | st.sampled_from([post["text"] for post in samples.posts(50)]), max_size=6))
def test_a_post_gets_the_same_event_alone_or_in_a_batch(shared, texts):
    posts = [{"id": "1", "text": text} for text in texts]
    assert shared.enrich(posts) == [shared.enrich([post])[0] for post in posts]


def test_a_corrected_post_scores_as_its_corrected_text_does(shared):
    events = shared.enrich(samples.posts(300))
    again = shared.enrich([event["corrected_text"] for event in events])
    settled = [(event, other) for event, other in zip(events, again, strict=True) if not other["corrections"]]
    assert sum(bool(event["corrections"]) for event, _ in settled) > 50
    assert all(event["sentiment"] == other["sentiment"] for event, other in settled)


def test_the_model_depends_only_on_the_live_labels(enricher):
    feedback, live = samples.churn(3000)
    for start in range(0, 3000, 700):
        enricher.learn(feedback[start : start + 700])
    other = Enricher()
    other.learn(live)
    info = enricher.model_info()
    assert (info["checksum"], info["examples"], info["revision"]) == (other.model_info()["checksum"], len(live), 3000)
    probes = samples.posts(100, 9000)
    assert [e["sentiment"] for e in enricher.enrich(probes)] == [e["sentiment"] for e in other.enrich(probes)]
    enricher.learn([label | {"label": None} for label in live])
    assert enricher.model_info()["checksum"] == Enricher().model_info()["checksum"]


def test_a_labelled_text_gets_the_majority_label(enricher):
    text = "Wonderful servce, I love it"

    def label_after(*labels):
        enricher.learn([{"id": number, "text": text, "label": label} for number, label in enumerate(labels)])
        return enricher.enrich([text])[0]["sentiment"]["label"]

    assert label_after("negative") == "negative"
    assert label_after("negative", "neutral", "neutral") == "neutral"
    assert label_after("negative", "positive", None) == "positive"


def test_a_label_with_no_id_is_known_by_its_text(enricher):
    enricher.learn([{"text": "So so", "label": "negative"}, {"text": "So so", "label": "neutral", 1: object()}])
    assert enricher.model_info()["examples"] == 1
    enricher.learn([{"text": "So so", "label": None}])
    assert enricher.model_info()["examples"] == 0


def test_vocabulary(enricher):
    enricher.update_vocabulary(["SERVCE", {"word": "amazn", "replacement": "Amazon"}])
    (event,) = enricher.enrich(["The servce at amazn was terible"])
    assert event["corrected_text"] == "The servce at Amazon was terrible"
    assert (event["spelling"]["errors"], event["model"]["vocabulary"]) == (1, 2)


def test_threads_may_share_an_enricher(enricher):
    labels = samples.labels(400)

    def work(start):
        for label in labels[start::4]:
            enricher.learn([label])
            enricher.enrich([label["text"]])

    threads = [threading.Thread(target=work, args=[start]) for start in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    other = Enricher()
    other.learn(labels)
    assert enricher.model_info() == other.model_info()


def test_a_label_learned_while_the_checksum_is_taken_leaves_no_stale_one(enricher, monkeypatch):
    labels, votes = samples.labels(3), enricher.tables.model.learner._votes
    learning, fingerprint = threading.Thread(target=enricher.learn, args=[labels]), type(votes).fingerprint
    other = Enricher()
    other.learn(labels)

    def interrupted(self):
        taken = fingerprint(self)
        learning.start()
        learning.join(0.5)  # It ends only if nothing holds it back.
        return taken

    with monkeypatch.context() as patch:
        patch.setattr(type(votes), "fingerprint", interrupted)
        enricher.model_info()
    learning.join()
    assert enricher.model_info() == other.model_info()


@pytest.mark.parametrize("text", ["&nbsp;", " \r\n\t", "\u00a0\u2003", "&#32; &#10;"])
def test_a_text_that_shows_nothing_is_not_scored(shared, text):
    assert shared.enrich([text])[0]["sentiment"] is None
