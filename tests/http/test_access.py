import pytest

from streamer.settings import Http

OPEN = ("/metrics", "/healthz", "/readyz")
GUARDED = {
    "/": None,
    "/activity": None,
    "/v1/model": None,
    "/v1/openapi.yaml": None,
    "/v1/enrich": "hello",
    "/v1/feedback": {"text": "hello", "label": "neutral"},
    "/v1/vocabulary": "hello",
}
ANYWHERE = "0.0.0.0"


async def accept(role, records):
    pass


def statuses(call, **headers):
    return {call(path, body, **headers).status for path, body in GUARDED.items()}


def test_by_default_it_is_on_loopback_and_needs_no_token(serve):
    call, _ = serve(accept)
    assert Http().http_host == "127.0.0.1"
    for host in (f"127.0.0.1:{call.port}", "localhost:8000", "LOCALHOST", "[::1]:8000"):
        assert statuses(call, Host=host) == statuses(call, Host=host, Origin=f"http://{host}") == {200}


@pytest.mark.parametrize("origin", ["https://example.com", "null", "http://127.0.0.1:1"])
def test_another_sites_page_can_neither_read_nor_write(serve, origin):
    call, _ = serve()
    assert statuses(call, Origin=origin) == {403}
    assert call("/v1/feedback", method="OPTIONS", Origin=origin).refusal[1] == "wrong_origin"
    assert "Access-Control-Allow-Origin" not in call("/metrics", Origin=origin).headers


@pytest.mark.parametrize("host", ["example.com", "127.0.0.1.example.com:6066", "localhost.example.com", ""])
def test_another_sites_name_for_loopback_is_refused(serve, host):
    call, _ = serve()
    assert statuses(call, Host=host) | {call("/metrics", Host=host).status} == {403}


def test_the_page_cannot_be_framed(serve):
    assert "frame-ancestors 'none'" in serve()[0]("/").headers["Content-Security-Policy"]


def test_off_loopback_all_but_metrics_and_probes_is_off(serve):
    call, _ = serve(http_host=ANYWHERE)
    assert statuses(call) == statuses(call, Authorization="Bearer ") == {403}
    assert call("/assets/main.js").refusal[1] == "api_off"
    assert {call(path, Host="worker-1:6066").status for path in OPEN} == {200}


@pytest.mark.parametrize("host", ["127.0.0.1", ANYWHERE])
def test_a_token_guards_all_but_metrics_and_probes(serve, host):
    call, _ = serve(accept, http_host=host, http_token="sésame")
    for wrong in (b"", b"Bearer", b"Bearer s", b"Bearer \xff", "Basic sésame".encode()):
        assert statuses(call, Authorization=wrong) == {401}
    assert statuses(call, Authorization="Bearer sésame".encode(), Host="streamer.example.com") == {200}
    assert {call(path).status for path in (*OPEN, "/assets/main.js")} == {200}
    assert call("/assets/../activity").status == 401


def test_faust_serves_nothing(service):
    _, worker = service
    assert {worker.status(path) for path in ("/router/", "/table/", "/graph/")} == {404}
    assert [c.laddr[:] for c in worker.process.net_connections() if c.status == "LISTEN"] == [
        ("127.0.0.1", worker.port)
    ]
