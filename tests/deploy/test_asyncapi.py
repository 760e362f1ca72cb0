import json

import pytest
from jsonschema import Draft7Validator

from harness import samples
from streamer.records.refusals import Reason
from tests.deploy.files import DEPLOY, read, succeed
from tests.http.client import validator

PATH = DEPLOY / "asyncapi.yaml"
DESCRIPTION = read(PATH)
CHANNELS = DESCRIPTION["channels"]


def schema_of(role, part="payload"):
    (message,) = CHANNELS[role]["messages"]
    return validator(PATH, f"/channels/{role}/messages/{message}/{part}")


@pytest.mark.system
def test_the_description_fits_the_specification(tmp_path):
    succeed("npm", "install", "--prefix", tmp_path, "--ignore-scripts", "--no-audit", "@asyncapi/specs@6.11.1")
    schemas = tmp_path / "node_modules/@asyncapi/specs/schemas"
    specification = Draft7Validator(json.loads((schemas / f"{DESCRIPTION['asyncapi']}-without-$id.json").read_text()))
    specification.validate(DESCRIPTION)
    assert not specification.is_valid(DESCRIPTION | {"operations": {"read": {"action": "read"}}})


def test_real_records_fit_the_schemas_of_their_topics(rig):
    worker = rig.worker()
    worker.json("/v1/vocabulary", ["Zalando", {"word": "kettle", "replacement": "urn"}, {"word": "x", "remove": True}])
    worker.json("/v1/feedback", [*samples.labels(5), {"id": "1", "label": None}])
    odd = [{"text": ""}, {"text": "Sehr gut", "lang": "de"}, {"id": 7, "text": "ok", "created_at": 1e9, "stars": 1}]
    rig.send("posts", [*samples.posts(200), *odd])
    rig.send("replay", [b"not JSON"])
    rig.drained()
    rig.drained("replay")

    for role, channel in CHANNELS.items():
        assert channel["address"].format(prefix=rig.prefix) == rig.topic(role)
        records = rig.records(role)
        schema = schema_of(role, "headers" if role == "dead-letters" else "payload")
        assert records and not schema.is_valid({})
        for record in records:
            headers = {name: value.decode() for name, value in record.headers() or []}
            schema.validate(headers if role == "dead-letters" else json.loads(record.value()))


def test_the_description_lists_every_reason():
    headers = CHANNELS["dead-letters"]["messages"]["letter"]["headers"]["properties"]
    assert {*headers["streamer.error.reason"]["enum"]} == {*Reason}
