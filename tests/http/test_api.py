import gzip

import pytest
import yaml
from openapi_spec_validator import validate

from harness import samples
from harness.waiting import until
from streamer import Enricher
from streamer.app.http.api import MAX_BODY_BYTES, MAX_RECORDS
from streamer.errors import StreamerError
from streamer.records.refusals import MAX_NAME_CHARS, MAX_RECORD_BYTES, MAX_TEXT_CHARS
from tests.http.client import OPENAPI, Client, validator

DESCRIPTION = yaml.safe_load(OPENAPI.read_text())
JSON_SCHEMA = "content/application~1json/schema"


@pytest.fixture
def call(service):
    return Client(service[1].port)


def test_a_post_gets_the_event_that_the_stream_gives_it(service, call):
    rig, worker = service
    posts = [post | {"created_at": "2026-05-04T10:00:00Z", "stars": 1} for post in samples.posts(30)]
    assert call("/v1/enrich", posts).status == 200 and worker.metric("posts_total") == rig.end("enriched") == 0
    rig.send("posts", posts)
    rig.drained()
    events = sorted(rig.events(), key=lambda event: int(event["id"]))
    assert call("/v1/enrich", posts).json == events
    assert call("/v1/enrich", posts[0]).json == events[0]


def test_the_longest_list_comes_back_whole_and_in_order(call):
    events = call("/v1/enrich", posts := samples.posts(MAX_RECORDS)).json
    assert [(event["id"], event["text"]) for event in events] == [(post["id"], post["text"]) for post in posts]


def test_a_string_is_a_post_and_equal_texts_get_different_ids(call):
    first, second = call("/v1/enrich", ["Great!", "Great!"]).json
    assert first["id"] != second["id"] and first["text"] == call("/v1/enrich", "Great!").json["text"] == "Great!"
    assert call("/v1/enrich", []).json == []


def test_an_explanation_points_into_the_corrected_text(call):
    event = call("/v1/enrich?explain=true", {"text": "😡 The servce was terible, just awful"}).json
    spans = event["sentiment"]["explanation"]
    assert spans and all(event["corrected_text"][s["start_char"] : s["end_char"]] == s["text"] for s in spans)
    assert "explanation" not in call("/v1/enrich?explain=false", {"text": "awful"}).json["sentiment"]


def test_a_label_is_learned_and_retracted(service, call):
    worker, label = service[1], {"id": "1", "text": "The parcel came on Monday", "label": "positive"}
    before = worker.model()
    assert call("/v1/feedback", label).json == {"accepted": 1}
    until(lambda: worker.model()["examples"] == before["examples"] + 1)
    assert call("/v1/feedback", [{"id": "1", "label": None}]).json == {"accepted": 1}
    until(lambda: worker.model()["checksum"] == before["checksum"])


def test_vocabulary_changes_the_corrections(call):
    assert call("/v1/vocabulary", ["wonderfull", {"word": "amazn", "replacement": "Amazon"}]).json == {"accepted": 2}
    until(lambda: call("/v1/enrich", "amazn is wonderfull").json["corrected_text"] == "Amazon is wonderfull")


@pytest.mark.parametrize(
    ("path", "body", "refusal"),
    [
        ("enrich", b"{", (400, "bad_json", None, None)),
        ("enrich", b"", (400, "bad_json", None, None)),
        ("enrich", b'"\xff"', (400, "bad_utf8", None, None)),
        ("enrich", b"[" * 5000 + b"]" * 5000, (400, "too_deep", None, None)),
        ("enrich", b"7", (400, "not_an_object", None, 0)),
        ("enrich", ["fine", {"body": "x"}], (400, "text_missing", "text", 1)),
        ("enrich", {"text": 7}, (400, "text_not_a_string", "text", 0)),
        ("enrich", {"text": "x" * (MAX_TEXT_CHARS + 1)}, (400, "text_too_long", "text", 0)),
        ("enrich", {"text": "x", "id": []}, (400, "bad_id", "id", 0)),
        ("enrich", [""] * (MAX_RECORDS + 1), (413, "too_many_records", None, None)),
        ("feedback", {"text": "x"}, (400, "label_missing", "label", 0)),
        ("feedback", [{"text": "x", "label": n} for n in ("neutral", "meh")], (400, "unknown_label", "label", 1)),
        (
            "feedback",
            {"text": "x", "label": "neutral", "a": "x" * 2 * MAX_RECORD_BYTES},
            (413, "output_too_large", None, None),
        ),
        ("vocabulary", ["fine", {"word": "!!"}], (400, "bad_entry", "word", 1)),
        ("nothing", {}, (404, "not_found", None, None)),
        ("model", {}, (405, "method_not_allowed", None, None)),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_a_refusal_names_its_cause_and_publishes_nothing(service, call, path, body, refusal):
    rig = service[0]
    before = rig.end("feedback"), rig.end("vocabulary")
    answer = call(f"/v1/{path}", body)
    assert answer.refusal == refusal
    validator(OPENAPI, f"/components/responses/Refusal/{JSON_SCHEMA}").validate(answer.json)
    assert (rig.end("feedback"), rig.end("vocabulary")) == before


def test_a_body_over_the_limit_is_refused_however_it_is_sent(call):
    large, too_large = b" " * MAX_BODY_BYTES + b"[]", (413, "request_entity_too_large", None, None)
    assert call("/v1/enrich", large[2:]).json == []
    assert call("/v1/enrich", b"", Content_Length=len(large)).refusal == too_large
    assert call("/v1/enrich", iter([large])).refusal == too_large
    assert call("/v1/enrich", gzip.compress(large), Content_Encoding="gzip").refusal == too_large
    assert call("/v1/enrich", b"not gzip", Content_Encoding="gzip").status == 400


def test_nothing_is_enriched_before_the_tables_are_read(serve):
    call, backend = serve()
    backend.probes.has_tables = lambda: False
    assert call("/v1/enrich", "hello").refusal[:2] == call("/v1/model").refusal[:2] == (503, "not_ready")


@pytest.mark.parametrize(
    ("error", "refusal"), [(StreamerError, (503, "not_confirmed")), (KeyError, (500, "internal_error"))]
)
def test_a_label_that_kafka_lacks_is_not_accepted(serve, error, refusal):
    async def fail(role, records):
        raise error

    assert serve(fail)[0]("/v1/feedback", {"text": "x", "label": "neutral"}).refusal[:2] == refusal


def test_the_description_is_valid_and_served(call):
    validate(DESCRIPTION)
    assert yaml.safe_load(call("/v1/openapi.yaml").body) == DESCRIPTION


def test_the_description_states_the_real_limits():
    schemas = DESCRIPTION["components"]["schemas"]
    assert schemas["Post"]["properties"]["text"]["maxLength"] == MAX_TEXT_CHARS
    assert schemas["Name"]["maxLength"] == MAX_NAME_CHARS
    assert OPENAPI.read_text().count(f"maxItems: {MAX_RECORDS}") == 3
    assert {*schemas["Event"]["properties"]} == {*Enricher().enrich([""])[0]}


@pytest.mark.parametrize("path", [path for path in DESCRIPTION["paths"] if path != "/metrics"])
def test_each_described_request_gets_the_described_answer(call, path):
    ((method, operation),) = DESCRIPTION["paths"][path].items()
    place, example = f"/paths/{path.replace('/', '~1')}/{method}", None
    if method == "post":
        example = operation["requestBody"]["content"]["application/json"]["example"]
        validator(OPENAPI, f"{place}/requestBody/{JSON_SCHEMA}").validate(example)
    response = operation["responses"]["200"].get("$ref", f"#{place}/responses/200")[1:]
    for body in (example, example and [example]):
        validator(OPENAPI, f"{response}/{JSON_SCHEMA}").validate(call(f"{path}?explain=true", body).json)
