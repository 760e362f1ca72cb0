"""Do workers end with the same model after a kill, a freeze, rebalances and compaction?

python -m benchmarks.convergence [--labels 20000] [--rebalances 20]
"""

import argparse

from harness.convergence import converge
from harness.rig import local_rig

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=20_000)
    parser.add_argument("--rebalances", type=int, default=20)
    options = parser.parse_args()
    with local_rig() as (_, rig):
        live, workers = converge(rig, options.labels, options.rebalances)
        print(f"{len(workers)} workers agree on {len(live):,} live labels: {workers[0].model()['checksum']}")
