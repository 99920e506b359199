"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[float, str], None]  # the share that is done, and a line for the log or ""


def silent(share: float, message: str) -> None:
    pass


def within(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one step that takes this stretch of the whole."""
    return lambda share, message: progress(start + share * (end - start), message)


def teller(progress: Progress) -> Callable[[str], None]:
    """For lines that come when the work is done."""
    return lambda message: progress(1, message)
