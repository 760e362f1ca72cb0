"""What the fork server loads for workers to inherit: the large libraries, and the kernels' machine code."""

import gc

import aiohttp.web  # noqa: F401
import aiokafka  # noqa: F401
import faust.agents
import faust.app
import faust.tables  # noqa: F401

from streamer.local.kafka import die_with_parent
from streamer.pipeline.models import BaseModels

die_with_parent()
BaseModels.load().warm_up()
gc.collect()
gc.freeze()
