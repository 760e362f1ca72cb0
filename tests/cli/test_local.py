"""`streamer broker` and `streamer demo`."""

import socket

import pytest

from harness.commands import interrupted_at_the_end, line_with, streamer
from harness.rig import Rig
from streamer.cli.display import event_line
from streamer.errors import StreamerError
from streamer.local import java
from streamer.local.kafka import free_port


def test_the_brokers_data_outlives_a_restart(tmp_path):
    port = free_port()
    rig = Rig(f"127.0.0.1:{port}", tmp_path)
    for count in (1, 2):
        with interrupted_at_the_end("broker", "--kafka-port", port, "--data-dir", tmp_path / "dätä") as lines:
            line_with(lines, "listening")
            rig.run("send", "--format", "text", input="hello")
            assert len(rig.records("posts")) == count


@pytest.mark.system
def test_three_brokers_hold_a_replica_each(tmp_path):
    with interrupted_at_the_end("broker", "--nodes", 3, "--kafka-port", 0, "--data-dir", tmp_path) as lines:
        rig = Rig(line_with(lines, "listening").split()[4].rstrip(","), tmp_path)
        rig.run("send", "--format", "text", input="hello")
        (topic,) = rig.admin.list_topics(timeout=30).topics.values()
        assert {len(partition.replicas) for partition in topic.partitions.values()} == {3}


def test_the_demo_plays_a_users_feed(tmp_path):
    (tmp_path / "mine.csv").write_text("source,text\nshop,The servce was terible\n")
    with interrupted_at_the_end("demo", "--feed", tmp_path / "mine.csv", "--kafka-port", 0, "--http-port", 0) as lines:
        line = line_with(lines, "[servce→service]")
        assert line.split()[:2] == ["shop", "negative"]


def test_a_taken_port_says_what_to_do(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = streamer("broker", "--kafka-port", taken.getsockname()[1], "--data-dir", tmp_path, check=False)
    assert done.returncode == 1 and "--kafka-port" in done.stderr and len(done.stderr.splitlines()) == 1


def test_an_old_java_falls_back_on_cjdk_and_a_failure_says_what_to_do(tmp_path, monkeypatch):
    (tmp_path / "java").write_text("#!/bin/sh\necho 'openjdk version \"11.0.2\"' >&2\n")
    (tmp_path / "java").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setattr("cjdk.java_home", lambda **options: tmp_path / "fetched")
    assert java.find_java(print) == str(tmp_path / "fetched" / "bin" / "java")
    monkeypatch.setattr("cjdk.java_home", lambda **options: 1 / 0)
    with pytest.raises(StreamerError, match=r"Java 17 or later.*JAVA_HOME"):
        java.find_java(print)


def test_a_posts_text_cannot_drive_the_terminal():
    line = event_line(
        {"source": "\x1b]0;x\x07", "lang": "\x9b", "text": "a\x1b[2J\nb", "sentiment": None, "corrections": []}
    )
    assert "\x1b[2J" not in line and not set(line) & set("\x07\x9b\n")
