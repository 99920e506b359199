"""The warm engine. Each line on standard input is a request as JSON, and each line out is an event.

A request has a command's `arguments`, and a `staging` folder for each output that QGIS has open.
"""

import json
import os
import queue
import signal
import sys
import threading
import traceback
from pathlib import Path

from ..base.errors import FloorgraphError
from ..base.files import STAGING
from .cli import execute, exit_on_termination


def serve() -> None:
    # Libraries print, and worker processes inherit, so the two pipes move out of their reach.
    events, requests = os.fdopen(os.dup(1), "w", buffering=1), os.fdopen(os.dup(0))
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    waiting: queue.Queue[str] = queue.Queue()

    def listen() -> None:
        for line in requests:
            waiting.put(line)
        waiting.put("")
        signal.raise_signal(signal.SIGTERM)  # QGIS has gone, perhaps in the middle of a job

    def send(**event: object) -> None:
        events.write(json.dumps(event) + "\n")

    exit_on_termination()
    threading.Thread(target=listen, daemon=True).start()
    while line := waiting.get():
        try:
            request = json.loads(line)
            STAGING.set({Path(file): Path(folder) for file, folder in request.get("staging", {}).items()})
            send(figures=execute(request["arguments"], lambda share, text: send(share=float(share), message=text)))
        except FloorgraphError as error:
            send(error=str(error))
        except Exception as error:
            send(share=1, message="", detail=traceback.format_exc())
            send(error=f"Floorgraph failed unexpectedly ({type(error).__name__}: {error}). Please report this.")
        sys.stderr.flush()
