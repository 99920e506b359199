"""The engine's client. Engines stay warm between algorithms, and each serves one at a time."""

import atexit
import json
import queue
import subprocess  # it starts the user's chosen Python, without a shell  # nosec B404
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from qgis.core import QgsProcessingException, QgsProcessingFeedback

from ..core.app.environment import NO_WINDOW
from . import interpreter
from .wording import tr

LAUNCHER = Path(__file__).resolve().parent.parent / "engine.py"
POLL_SECONDS, GRACE_SECONDS = 0.05, 2.0


class Engine:
    def __init__(self, python: Path, variables: dict[str, str]) -> None:
        self.python = python
        self.events: queue.Queue[str] = queue.Queue()
        self.last_words: deque[str] = deque(maxlen=20)
        try:
            self.process = subprocess.Popen(  # nosec B603
                [str(python), "-P", str(LAUNCHER)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=variables,
                encoding="utf-8",
                errors="replace",
                creationflags=NO_WINDOW,
            )
        except OSError as error:
            raise QgsProcessingException(
                tr("Cannot start the engine's Python, {}: {}.").format(python, error.strerror)
            ) from None
        self.readers = [
            threading.Thread(target=_relay, args=pipe, daemon=True)
            for pipe in ((self.process.stdout, self.events.put), (self.process.stderr, self.last_words.append))
        ]
        for reader in self.readers:
            reader.start()

    def run(self, request: dict, feedback: QgsProcessingFeedback) -> dict:
        """The last event: `figures`, or an `error`."""
        with suppress(OSError):  # that it has died shows below, with its reason
            print(json.dumps(request), file=self.process.stdin, flush=True)
        while not feedback.isCanceled():
            try:
                line = self.events.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if not line.startswith("{"):
                self.stop()
                cause = "".join(self.last_words).strip().rpartition("\n")[2] or tr(
                    "It was killed, perhaps for lack of memory."
                )
                return {"error": tr("The engine ({}) stopped. {}").format(self.python, cause)}
            event = json.loads(line)
            if "share" not in event:
                return event
            feedback.setProgress(100 * event["share"])
            if event["message"]:
                feedback.pushInfo(event["message"])
            if "detail" in event:
                feedback.pushDebugInfo(event["detail"])
        self.stop()
        return {"error": tr("Cancelled.")}

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()  # type: ignore[union-attr]
        for reader in self.readers:
            reader.join(GRACE_SECONDS)


def _relay(pipe: IO[str], put: Callable[[str], None]) -> None:
    with pipe:
        for line in pipe:
            put(line)
    put("")


_idle: list[Engine] = []
_lock = threading.Lock()


def run(arguments: list[str], staging: dict[str, str], feedback: QgsProcessingFeedback) -> dict[str, object]:
    """Run one command, and return its figures."""
    python, variables = interpreter.find()
    with _lock:
        engine = _idle.pop() if _idle else None
    if engine and (engine.python != python or engine.process.poll() is not None):
        engine.stop()
        engine = None
    engine = engine or Engine(python, variables)
    outcome = engine.run({"arguments": arguments, "staging": staging}, feedback)
    with _lock:
        # One warm engine is enough, and each holds some hundred megabytes.
        if kept := engine.process.poll() is None and not _idle:
            _idle.append(engine)
    if not kept:
        engine.stop()
    if "error" in outcome:
        raise QgsProcessingException(outcome["error"])
    return outcome["figures"]


@atexit.register
def stop_idle() -> None:
    with _lock:
        while _idle:
            _idle.pop().stop()
