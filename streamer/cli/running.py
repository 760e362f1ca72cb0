"""This module runs a command's coroutine until it ends or a signal ends it."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import click

from streamer.errors import StreamerError

T = TypeVar("T")

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_RETRY_SECONDS = 0.002
_EXIT_SECONDS = 1.0


def interrupt_on_signals() -> None:
    """Make SIGTERM and a closed terminal unwind the stack, as Ctrl-C does."""
    for number in _SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, signal.default_int_handler)
    sys.unraisablehook = _interrupt_again


def _interrupt_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Raise again a Ctrl-C that Python dropped in a finaliser or a callback from C, of which numba runs many."""
    if unraisable.exc_type is KeyboardInterrupt:
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS)
    else:
        sys.__unraisablehook__(unraisable)


def _exit_despite_threads() -> None:
    """Force the exit after a moment, since Python waits for all threads and one that compiles cannot be cancelled."""
    timer = threading.Timer(_EXIT_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()


def run(job: Callable[[], Coroutine[Any, Any, T]], *, endless: bool = False, loop: Any = None) -> T:
    """Run a job on this event loop or a new one. A signal cancels it, which is a success if it is `endless`."""
    import asyncio
    import logging

    import uvloop
    from aiokafka.errors import KafkaError

    async def main() -> T:
        task = asyncio.current_task()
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
    loop = loop or uvloop.new_event_loop()
    try:
        # Not asyncio.run, which waits for every task: aiokafka's retry a broker that is away through cancellation.
        return loop.run_until_complete(main())
    except (asyncio.CancelledError, KeyboardInterrupt):
        if not endless:
            raise click.Abort() from None
        click.get_current_context().call_on_close(_exit_despite_threads)  # Once the command has tidied up
        raise click.exceptions.Exit(0) from None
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
