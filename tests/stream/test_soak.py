import pytest

from harness.rig import local_rig
from harness.soak import Plan, Soak
from streamer.local.cluster import LocalCluster


@pytest.mark.system
def test_a_short_soak_on_three_brokers_loses_nothing():
    with local_rig(LocalCluster) as (kafka, rig):
        report = Soak(kafka, rig, Plan(posts=50_000, rate=1000, kills=1, broker_kills=1, pause_seconds=12)).run()
    assert report["events"] + report["dead letters"] == report["records"] and report["dead letters"] > 300
    assert report["repeats %"] < 20
