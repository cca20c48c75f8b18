"""Making one Ctrl-C or SIGTERM end a command, whatever it waits for. Every command loads this, so it imports little."""

import signal
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")
# Cancelled work has this long to end. Then it gets KeyboardInterrupt. Stopping a child takes up to 4 s.
CANCEL_SECONDS = 5
interrupted = threading.Event()  # set once a signal has cancelled some work, which may have left threads behind


def _act_as_ctrl_c(*_: object) -> None:
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler):  # a background job ignores Ctrl-C
        raise KeyboardInterrupt
    handler(signal.SIGINT, None)


def interrupt_on_termination() -> None:
    """From now on, SIGTERM and SIGHUP act as Ctrl-C. CI, `timeout` and systemd stop a command with them."""
    for number in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _act_as_ctrl_c)


def run_async(work: Coroutine[Any, Any, T]) -> T:
    """Like asyncio.run, but Ctrl-C or SIGTERM cancels `work` even if it blocks the loop. Raises KeyboardInterrupt."""
    import asyncio

    if threading.current_thread() is not threading.main_thread():
        return asyncio.run(work)
    cancelled, ended = threading.Event(), threading.Event()
    runner = asyncio.Runner()
    loop = runner.get_loop()
    task = loop.create_task(work)

    def repeat(number: int, thread: int) -> None:
        while not ended.wait(CANCEL_SECONDS):
            signal.pthread_kill(thread, number)

    def cancel(number: int, _: object) -> None:
        if cancelled.is_set() or task.done():
            raise KeyboardInterrupt
        cancelled.set()
        interrupted.set()
        task.cancel()
        loop.call_soon_threadsafe(lambda: None)  # wakes the loop
        threading.Thread(target=repeat, args=[number, threading.get_ident()], daemon=True).start()

    # A signal that the program ignores, or handles in its own way, is left alone.
    usual = signal.SIG_DFL, signal.default_int_handler, _act_as_ctrl_c
    numbers = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) in usual]
    handlers = {number: signal.signal(number, cancel) for number in numbers}
    try:
        with runner:
            result = loop.run_until_complete(task)
    except asyncio.CancelledError:
        if not cancelled.is_set():
            raise
    finally:
        ended.set()
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if cancelled.is_set():
        raise KeyboardInterrupt
    return result


def cancels_this_task(error: BaseException) -> bool:
    """Whether `error` means that the running task was cancelled. Awaiting another, cancelled task raises the same."""
    import asyncio

    task = asyncio.current_task()
    return isinstance(error, asyncio.CancelledError) and task is not None and task.cancelling() > 0


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Like asyncio.to_thread, but with a new thread. If the call is cancelled, nothing waits for that thread."""
    import asyncio
    from concurrent.futures import Future
    from contextvars import copy_context

    # The error travels as a value, because a future refuses some kinds, such as StopIteration.
    ending: Future[tuple[Any, BaseException | None]] = Future()
    ending.set_running_or_notify_cancel()

    def call() -> None:
        try:
            ending.set_result((function(*arguments), None))
        except BaseException as error:
            ending.set_result((None, error))

    threading.Thread(target=copy_context().run, args=[call], daemon=True).start()
    result: T
    result, error = await asyncio.wrap_future(ending)
    if error is not None:
        raise error
    return result
