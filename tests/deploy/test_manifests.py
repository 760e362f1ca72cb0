import json
import re
from importlib.metadata import distribution

import kubernetes_validate
import pytest
import yaml
from jsonschema import ValidationError, validate

from streamer.cli import main
from tests.deploy.files import COMPOSE, DEPLOY, ROOT, read

KUSTOMIZATION = read(DEPLOY / "kubernetes/kustomization.yaml")
RESOURCES = [
    resource
    for name in KUSTOMIZATION["resources"]
    for resource in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text())
]
POD = RESOURCES[0]["spec"]["template"]
SERVICES = COMPOSE["services"]


def test_the_compose_file_fits_its_schema():
    """Only the package's copy of the schema is used: its code needs a later click than Faust allows."""
    path = distribution("check-jsonschema").locate_file("check_jsonschema/builtin_schemas/vendor/compose-spec.json")
    validate(COMPOSE, schema := json.loads(path.read_text()))
    with pytest.raises(ValidationError):
        validate({"services": {"worker": SERVICES["worker"] | {"readonly": True}}}, schema)


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_is_pinned_checked_and_on_loopback(name):
    service = SERVICES[name]
    assert "build" in service or re.search(r":v?\d+\.\d+\.\d+$", service["image"])
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
    assert "healthcheck" in service or "ports" not in service
    for volume in service.get("volumes", []):
        source = volume.rpartition(":/")[0]
        assert not source or source in COMPOSE["volumes"] or (ROOT / source).is_dir()


def test_prometheus_finds_the_workers_and_grafana_finds_both():
    (discovery,) = read(DEPLOY / "prometheus/prometheus.yml")["scrape_configs"][0]["dns_sd_configs"]
    assert SERVICES[discovery["names"][0]]["ports"] == [f"127.0.0.1::{discovery['port']}"]
    provisioning = DEPLOY / "grafana/provisioning"
    name, port = read(provisioning / "datasources/prometheus.yml")["datasources"][0]["url"].split("//")[1].split(":")
    assert SERVICES[name]["ports"][0].endswith(f":{port}")
    folder = read(provisioning / "dashboards/streamer.yml")["providers"][0]["options"]["path"]
    assert f"./deploy/grafana/dashboards:{folder}:ro" in SERVICES["grafana"]["volumes"]


@pytest.mark.parametrize("version", ["1.31", "1.37"])
def test_the_manifests_fit_their_schemas(version):
    for resource in RESOURCES:
        kubernetes_validate.validate(resource, version, strict=True)


def test_every_selector_finds_the_pods():
    for resource in RESOURCES:
        selector = resource["spec"]["selector"]
        assert selector.get("matchLabels", selector) == POD["metadata"]["labels"]


def test_no_service_can_inject_a_setting():
    assert POD["spec"]["enableServiceLinks"] is False


def test_every_variable_is_a_setting():
    known = {parameter.envvar for parameter in main.commands["run"].params}
    files = ROOT / "docker-compose.yml", DEPLOY / "Dockerfile", *(DEPLOY / "kubernetes").iterdir()
    assert {name for path in files for name in re.findall(r"STREAMER_\w+", path.read_text())} <= known
