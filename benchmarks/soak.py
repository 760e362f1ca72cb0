"""Runs the long soak on three brokers, and fails if a record is lost, or repeats or handovers are out of bounds."""

import argparse

from harness.rig import local_rig
from harness.soak import Plan, Soak
from streamer.local.cluster import LocalCluster

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in Plan._field_defaults.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=default)
    with local_rig(LocalCluster) as (kafka, rig):
        print(report := Soak(kafka, rig, Plan(**vars(parser.parse_args()))).run())
        assert report["repeats %"] < 5 and report["longest handover s"] <= 15
