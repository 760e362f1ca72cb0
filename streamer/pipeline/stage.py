"""The interface that all stages share, and the pipeline that runs some of them in order."""

from typing import Protocol

from streamer.pipeline.batch import PostBatch


class Stage(Protocol):
    """One step of enrichment. It is given its model and tables when it is made, and knows nothing of Kafka or HTTP."""

    def process(self, batch: PostBatch) -> PostBatch:
        """Add this stage's findings to the batch, and return it. A post's result never depends on its neighbours."""


class Pipeline:
    """Stages that run one after another. A pipeline is itself a stage."""

    def __init__(self, *stages: Stage) -> None:
        self.stages = stages

    def process(self, batch: PostBatch) -> PostBatch:
        for stage in self.stages:
            batch = stage.process(batch)
        return batch
