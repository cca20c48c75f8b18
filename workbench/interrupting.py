"""A handler for the signals that ask a process to end."""

import signal


def interrupt(*_: object) -> None:
    """Act as Ctrl-C would, even in a background job that ignores it."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, None)
