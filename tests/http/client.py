"""Requests with any method and headers, and the schemas that the answers must fit."""

import json
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from jsonschema import Draft202012Validator
from referencing import Registry
from referencing.jsonschema import DRAFT202012

import streamer.app.http

OPENAPI = Path(streamer.app.http.__file__).with_name("openapi.yaml")


class Answer(NamedTuple):
    status: int
    headers: Any
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def refusal(self):
        error = self.json["error"]
        return self.status, error["reason"], error["field"], error["index"]


class Client:
    def __init__(self, port):
        self.port = port

    def __call__(self, path, body=None, method=None, **headers):
        """A POST if there is a body, which is sent as JSON unless it is bytes or an iterator of them."""
        data = json.dumps(body).encode() if isinstance(body, dict | list | str) else body
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method or ("GET" if body is None else "POST"), path, data, named)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())


def validator(path, pointer):
    """For the schema at this place in a YAML file, which may refer to the OpenAPI description."""
    registry = Registry().with_resources(
        (file.as_uri(), DRAFT202012.create_resource(yaml.safe_load(file.read_text()))) for file in (path, OPENAPI)
    )
    checker = Draft202012Validator.FORMAT_CHECKER
    return Draft202012Validator({"$ref": f"{path.as_uri()}#{pointer}"}, registry=registry, format_checker=checker)
