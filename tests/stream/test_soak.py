from benchmarks.soak import Plan, Soak


def test_a_short_soak_loses_nothing(kafka, rig):
    report = Soak(kafka, rig, Plan(posts=80_000, rate=2000, kills=1, pause_seconds=12)).run()
    assert report["events"] + report["dead letters"] == 80_000 and report["dead letters"] > 500
    assert report["repeats %"] < 35  # The pause alone holds back 30% of so short a feed.
