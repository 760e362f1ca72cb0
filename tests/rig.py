"""Real workers on real Kafka, watched through an independent client. The tests and the benchmarks share this."""

import json
import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import closing, suppress

import orjson
import psutil
from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
    NewTopic,
    OffsetSpec,
)
from prometheus_client.parser import text_string_to_metric_families

from streamer.local.kafka import die_with_parent, free_port

KEPT = {"retention.ms": "-1"}
"""For a topic that gets records with old timestamps."""
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def until(condition, seconds=60, every=0.05):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(every)
    return value


def unless_kafka_fails(condition):
    """The condition, which counts as false while the broker is starting, loading or handing over."""

    def tried():
        with suppress(KafkaException):
            return condition()

    return tried


def environment(**variables):
    return {name: value for name, value in os.environ.items() if not name.startswith("STREAMER_")} | variables


def streamer(*arguments, input=None, check=True, env=None, timeout=180):
    """Run a command to its end."""
    command = [sys.executable, "-m", "streamer", *map(str, arguments)]
    done = subprocess.run(
        command, input=input, capture_output=True, text=True, env=env or environment(), timeout=timeout
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def lines_of(text):
    return [json.loads(line) for line in text.split("\n") if line]


class Worker:
    """A `streamer run` process. `patch` is Python that runs in it first, to make something go wrong."""

    def __init__(self, arguments, env, log, patch="", command=None):
        self.port, self._log = free_port(), log
        self.url = f"http://127.0.0.1:{self.port}"
        program = f"{patch}\nfrom streamer.cli import main\nmain()"
        command = command or [sys.executable, "-c", program, "run", *map(str, arguments)]
        env = env | {"STREAMER_HTTP_PORT": str(self.port)}
        with log.open("wb") as file:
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
        families = text_string_to_metric_families(self.request("/metrics")[1])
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


class Rig:
    """One prefix on a broker. As a context manager, it kills its workers at the end."""

    def __init__(self, address, folder):
        self.prefix, self.folder, self.workers = f"t{uuid.uuid4().hex[:8]}", folder, []
        self.env = environment(STREAMER_BROKERS=address, STREAMER_PREFIX=self.prefix)
        self.client = {"bootstrap.servers": address, "log_level": 0}
        self.admin = AdminClient(self.client)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for worker in self.workers:
            worker.kill()

    def worker(self, *arguments, patch="", folder=None, wait=True):
        """Each has a data folder of its own, unless one is named."""
        name = f"{self.prefix}-{len(self.workers)}"
        arguments = ["--data-dir", self.folder / (folder or name), *arguments]
        self.workers.append(worker := Worker(arguments, self.env, self.folder / f"{name}.log", patch))
        return worker.ready() if wait else worker

    def run(self, *arguments, **options):
        return streamer(*arguments, env=self.env, **options)

    def topic(self, role):
        return f"{self.prefix}.{role}"

    def create(self, role, partitions=1, config=None):
        def created():
            topic = NewTopic(self.topic(role), partitions, config=config or {})
            return self.admin.create_topics([topic])[topic.topic].result() is None

        until(unless_kafka_fails(created))  # A topic that was just deleted lingers for a moment.
        until(lambda: self.partitions(role))

    def delete(self, role):
        self.admin.delete_topics([self.topic(role)])[self.topic(role)].result()

    def configure(self, role, config):
        changes = [ConfigEntry(k, str(v), incremental_operation=AlterConfigOpType.SET) for k, v in config.items()]
        resource = ConfigResource("topic", self.topic(role), incremental_configs=changes)
        self.admin.incremental_alter_configs([resource])[resource].result()

    def add_partitions(self, role, total):
        self.admin.create_partitions([NewPartitions(self.topic(role), total)])[self.topic(role)].result()
        until(lambda: len(self.partitions(role)) == total)

    def partitions(self, role):
        found = self.admin.list_topics(timeout=30).topics.get(self.topic(role))
        return [TopicPartition(self.topic(role), number) for number in sorted(found.partitions)] if found else []

    def producer(self, **config):
        ours = {"enable.idempotence": True, "message.max.bytes": 8_000_000, "queue.buffering.max.messages": 0}
        return Producer(self.client | ours | config)

    def send(self, role, values, *, config=None, **details):
        """Each value is JSON, bytes or None; or a pair of a key and one of those."""
        producer, failures = self.producer(**(config or {})), []
        for item in values:
            key, value = item if isinstance(item, tuple) else (None, item)
            data = value if value is None or isinstance(value, bytes) else orjson.dumps(value)
            producer.produce(self.topic(role), data, key, on_delivery=lambda e, _: e and failures.append(e), **details)
        assert producer.flush(120) == 0 and not failures, failures

    def read(self, role):
        """Every record that the topic holds now, in order within each partition."""
        consumer = Consumer(
            self.client
            | {"group.id": "reader", "enable.partition.eof": True, "fetch.wait.max.ms": 10, "enable.auto.commit": False}
        )
        partitions, ended = self.partitions(role), set()
        consumer.assign([TopicPartition(partition.topic, partition.partition, -2) for partition in partitions])
        try:
            while len(ended) < len(partitions):
                for message in consumer.consume(10_000, 0.02):
                    if message.error():
                        ended.add(message.partition())
                    else:
                        yield message
        finally:
            consumer.close()

    def records(self, role):
        return list(self.read(role))

    def events(self):
        return [orjson.loads(record.value()) for record in self.read("enriched") if record.value()]

    def letters(self):
        """Each dead letter's record, with our headers by their short names."""
        return [
            (record, {k.removeprefix("streamer.error."): (v or b"").decode() for k, v in record.headers()})
            for record in self.read("dead-letters")
        ]

    def end(self, role):
        """The sum of the topic's end offsets."""

        def answer():
            ends = self.admin.list_offsets({partition: OffsetSpec.latest() for partition in self.partitions(role)})
            return [sum(end.result().offset for end in ends.values())]

        return until(unless_kafka_fails(answer))[0]

    def committed(self, role="posts"):
        """The sum of the topic's committed offsets."""
        group = self.topic("feedback") if role in ("feedback", "vocabulary") else self.prefix

        def answer():
            # librdkafka's admin call for this crashes the process if the broker has just restarted.
            with closing(Consumer(self.client | {"group.id": group, "enable.auto.commit": False})) as consumer:
                found = consumer.committed(self.partitions(role), 30)
            return None if any(partition.error for partition in found) else [sum(max(0, p.offset) for p in found)]

        return until(unless_kafka_fails(answer))[0]

    def drained(self, role="posts", seconds=90):
        """Wait until all of the topic is committed."""
        until(unless_kafka_fails(lambda: self.committed(role) == self.end(role)), seconds, every=0.1)
