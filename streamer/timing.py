"""A worker's timeouts and intervals, in one place so that a test can shorten them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    """Each is in seconds."""

    session: float = 10.0
    """A dead worker's partitions move after this long."""
    heartbeat: float = 1.0
    rebalance: float = 30.0
    """How long the group waits for a worker to hand its partitions back."""
    metadata: float = 3.0
    """An added partition or a deleted topic is noticed within this time."""
    commit: float = 0.5
    positions: float = 1.0
    """How often offsets that are in no batch, such as those of transaction markers, become fit to commit."""
    fetch_wait: float = 0.5
    """How long a fetch waits for records on a quiet topic."""
    drain: float = 4.0
    """How long a stopping worker waits for the broker to confirm its output."""

    probe: float = 2.0
    """How often the broker is asked where the topics end."""
    broker_away: float = 6.0
    """A worker is unready once the broker has not answered for this long."""
    table_stall: float = 15.0
    """A worker is unready once a table has been behind, without advancing, for this long."""
    batch_stall: float = 120.0
    """A worker is unhealthy once a batch has been stuck for this long. A request can hang for a third of it."""

    save_rows: float = 0.25
    labels_settle: float = 5.0
    """The counts are saved once no label has come for this long."""
    save_counts: float = 60.0
    """The counts are saved at most this often, as they are many megabytes."""
    repair: float = 2.0
    """How often rows that an older or stray record overwrote are written again."""
    first_marker: float = 300.0
    marker: float = 3600.0
    """How often a marker is written to each changelog, so that Kafka compacts it even when it is idle."""


DEFAULT_TIMING = Timing()
