"""A worker's process, watched through its log and its HTTP port."""

import json
import signal
import sys
import urllib.error
import urllib.request
from contextlib import suppress

import orjson
import psutil
from prometheus_client.parser import text_string_to_metric_families

from harness.forking import ForkedPython
from harness.waiting import until
from streamer.local.kafka import die_with_parent, free_port

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Worker:
    """A `streamer run` process. `patch` is Python that runs in it first, to make something go wrong."""

    def __init__(self, arguments, env, log, patch="", command=None, forked=False):
        """A `command` is run in place of `streamer run`. `harness.forking` says how a `forked` worker differs."""
        self.port, self._log = free_port(), log
        self.url = f"http://127.0.0.1:{self.port}"
        program, arguments = f"{patch}\nfrom streamer.cli import main\nmain()", ["run", *map(str, arguments)]
        env = env | {"STREAMER_HTTP_PORT": str(self.port)}
        with log.open("wb") as file:
            if forked:
                self.process = ForkedPython(program, arguments, env, log)
            else:
                command = command or [sys.executable, "-c", program, *arguments]
                self.process = psutil.Popen(command, env=env, stdout=file, stderr=file, preexec_fn=die_with_parent)

    def ready(self, seconds=180):
        def is_ready():
            assert self.process.poll() is None, self.log()
            return self.status("/readyz") == 200

        until(is_ready, seconds)
        return self

    def request(self, path, body=None, headers=None):
        """The status and the text of the answer; 0 if there is none."""
        data = body if body is None or isinstance(body, bytes) else orjson.dumps(body)
        try:
            with _DIRECT.open(urllib.request.Request(self.url + path, data, headers or {}), timeout=30) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return 0, ""

    def status(self, path):
        return self.request(path)[0]

    def json(self, path, body=None):
        status, text = self.request(path, body)
        assert status == 200, text
        return json.loads(text)

    def model(self):
        return self.json("/v1/model")

    def samples(self, name, **labels):
        """A metric's samples that have these labels. The metric must exist, or a misspelt one would always be 0."""
        text = self.request("/metrics")[1]
        assert f"# TYPE {name} " in text, f"the worker does not serve {name}"
        families = text_string_to_metric_families(text)
        return [s for f in families for s in f.samples if s.name == name and labels.items() <= s.labels.items()]

    def metric(self, name, **labels):
        return sum(sample.value for sample in self.samples(f"streamer_{name}", **labels))

    def log(self):
        return self._log.read_text()

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])

    def cap_memory(self, more_bytes):
        """From now on, the worker fails if it allocates this much more."""
        limit = self.process.memory_info().data + more_bytes
        self.process.rlimit(psutil.RLIMIT_DATA, (limit, limit))

    def signal(self, number):
        self.process.send_signal(number)

    def exit_status(self, seconds=60):
        return self.process.wait(seconds)

    def stop(self):
        self.signal(signal.SIGTERM)
        return self.exit_status()

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.process.wait()
