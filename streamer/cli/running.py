"""Running a command's coroutine until it ends or a signal ends it."""

import signal
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import click

from streamer.errors import StreamerError

T = TypeVar("T")

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def interrupt_on_signals() -> None:
    """Make SIGTERM and a closed terminal unwind the stack, as Ctrl-C does."""
    for number in _SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, signal.default_int_handler)


def run(job: Callable[[], Coroutine[Any, Any, T]], *, endless: bool = False) -> T:
    """A signal cancels the job, which may then tidy up. That is how an `endless` job ends well."""
    import asyncio
    import logging

    import uvloop
    from aiokafka.errors import KafkaError

    async def main() -> T:
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        for number in _SIGNALS:
            if task and signal.getsignal(number) is signal.default_int_handler:
                loop.add_signal_handler(number, lambda: task.cancelling() or task.cancel())
        try:
            return await job()
        finally:
            loop.set_exception_handler(lambda loop, context: None)  # Clients cut off from a broker that is away
            logging.getLogger("aiokafka").setLevel(logging.CRITICAL)

    if not logging.root.handlers:
        logging.getLogger("aiokafka").addHandler(logging.NullHandler())
    interrupt_on_signals()
    loop = uvloop.new_event_loop()
    try:
        # Not asyncio.run, which waits for every task: aiokafka's retry a broker that is away through cancellation.
        return loop.run_until_complete(main())
    except (asyncio.CancelledError, KeyboardInterrupt):
        raise click.exceptions.Exit(0) if endless else click.Abort() from None
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, KafkaError):
            raise StreamerError(f"Kafka failed: {error}") from None
        raise error from None
    finally:
        for number in _SIGNALS:
            loop.remove_signal_handler(number)
        interrupt_on_signals()
