"""Run an algorithm on every plan in a folder, on every core, skipping what is already done."""

import csv
import hashlib
import multiprocessing
import os
import sys
import threading
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path

import psutil

from ..base.errors import FloorgraphError
from ..base.files import WRITING, version, whole_file
from ..base.interface import PLAN_SUFFIXES, Command
from ..base.progress import Progress, silent
from ..base.spreadsheets import inert
from ..commands import COMMANDS
from ..sources.reading import PAGE_PICTURE, page_count, pixel_count

SUMMARY = "summary.csv"
BYTES_PER_WORKER, BYTES_PER_PIXEL = 900_000_000, 24
DONE, UNCHANGED, FAILED = "done", "unchanged", "failed"


@dataclass(frozen=True)
class Job:
    path: Path
    page: int | None
    result: str
    fingerprint: str = ""


def run_on_folder(command: Command, options: Namespace, progress: Progress) -> None:
    """INPUT may also be one file, of which every page is taken."""
    if options.output.exists() and not options.output.is_dir():
        raise FloorgraphError(f"{options.output} is a file. Give a folder for the results.")
    rows = _earlier_summary(options.output)
    jobs, outcomes = [], {}
    for job, problem in _jobs(options, rows):
        if problem:
            outcomes[job] = (FAILED, problem)
        elif (options.output / job.result).exists() and rows.get(job.result, {}).get("fingerprint") == job.fingerprint:
            outcomes[job] = (UNCHANGED, "")
        else:
            jobs.append(job)
    total = len(jobs) + len(outcomes)
    try:
        for job, problem in _run(command.name, options, jobs):
            outcomes[job] = (FAILED if problem else DONE, problem)
            progress(len(outcomes) / total, problem)
    finally:
        _write_summary(options.output, rows, outcomes)
    counts = Counter(outcome for outcome, _ in outcomes.values())
    tally = ", ".join(f"{counts[outcome]} {outcome}" for outcome in (DONE, UNCHANGED, FAILED) if counts[outcome])
    if counts[FAILED]:
        first = next(problem for outcome, problem in outcomes.values() if outcome == FAILED)
        raise FloorgraphError(f"Plans: {tally}. {first} {options.output / SUMMARY} lists them all.")
    progress(1, f"Plans: {tally}.")


def _jobs(options: Namespace, earlier: dict[str, dict]) -> Iterator[tuple[Job, str]]:
    source: Path = options.input
    if not source.exists():
        raise FloorgraphError(f"{source} does not exist.")
    paths = [source] if source.is_file() else sorted(source.iterdir())
    paths = [path for path in paths if path.suffix.lower() in PLAN_SUFFIXES and path.is_file()]
    paths = [path for path in paths if not path.name.startswith(".") and not path.name.endswith(PAGE_PICTURE)]
    if not paths:
        raise FloorgraphError(f"There are no plans in {source}. They would end in {', '.join(PLAN_SUFFIXES)}.")
    # A result stays with the plan that it was made from, even when a namesake joins the folder.
    owners = {result.casefold(): (row["plan"], row["page"]) for result, row in earlier.items()}
    named = {owner: earlier_name for earlier_name, row in earlier.items() for owner in [(row["plan"], row["page"])]}
    settings = _settings(options)
    for path in paths:
        try:
            pages, problem = page_count(path), ""
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except (FloorgraphError, OSError) as error:
            pages, problem, digest = 1, str(error), ""
        sidecars = [other.read_bytes() for other in _georeferencing_of(path)]
        fingerprint = hashlib.sha256(repr((digest, sidecars, settings)).encode()).hexdigest()[:16]
        for page in range(1, pages + 1) if pages > 1 else [None]:
            owner, ending = (path.name, str(page or "")), f"-{page}.gpkg" if page else ".gpkg"
            names = [
                path.stem + ending,
                *(f"{path.stem}_{path.suffix[1:]}{'_' * n}{ending}" for n in range(len(paths))),
            ]
            name = named.get(owner) or next(
                name for name in names if owners.setdefault(name.casefold(), owner) == owner
            )
            yield Job(path, page, name, fingerprint), problem


def _georeferencing_of(path: Path) -> list[Path]:
    kind = path.suffix[1:]
    names = [
        path.with_suffix(f".{ending}")
        for ending in (f"{kind[0]}{kind[-1]}w", f"{kind}w", "wld", "prj", f"{kind}.aux.xml")
    ]
    return [name for name in names if name.is_file()]


def _settings(options: Namespace) -> list[object]:
    chosen = sorted(
        (name, str(value))
        for name, value in vars(options).items()
        if name not in ("input", "output") and value is not None
    )
    return [version(), chosen, [Path(value).stat().st_mtime_ns for _, value in chosen if os.path.isfile(value)]]  # noqa: PTH113


def _run(name: str, options: Namespace, jobs: list[Job]) -> Iterator[tuple[Job, str]]:
    sizes = {job: pixel_count(job.path, job.page) for job in jobs}
    fitting = psutil.virtual_memory().available // (BYTES_PER_WORKER + BYTES_PER_PIXEL * max(sizes.values(), default=0))
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    workers = min(cores, len(jobs), fitting)
    if workers < 2:
        yield from ((job, _work(name, options, job)) for job in jobs)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker, (cores // workers,))
    try:
        futures = {pool.submit(_work, name, options, job): job for job in sorted(jobs, key=lambda job: -sizes[job])}
        for future in as_completed(futures):
            try:
                yield futures[future], future.result()
            except BrokenProcessPool:
                yield (
                    futures[future],
                    f"The engine stopped before {futures[future].path.name} was done, perhaps for lack of memory.",
                )
    finally:
        for worker in multiprocessing.active_children():
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def _start_worker(threads: int) -> None:
    import cv2

    from .cli import exit_on_termination

    os.environ["OMP_NUM_THREADS"] = str(threads)
    cv2.setNumThreads(threads)
    exit_on_termination()

    def follow_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        with WRITING:
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _work(name: str, options: Namespace, job: Job) -> str:
    """What went wrong, or nothing."""
    own = {"input": job.path, "page": job.page, "output": options.output / job.result}
    try:
        COMMANDS[name].run(Namespace(**vars(options) | own), silent)
    except FloorgraphError as error:
        return str(error)
    except Exception as error:  # one plan must not stop the rest
        return f"{job.path.name} failed unexpectedly ({type(error).__name__}: {error})."
    return ""


def _earlier_summary(folder: Path) -> dict[str, dict]:
    if not (folder / SUMMARY).is_file():
        return {}
    with (folder / SUMMARY).open(newline="", encoding="utf-8-sig", errors="replace") as file:
        rows = [
            {key: (value or "").removeprefix("'") for key, value in row.items() if key} for row in csv.DictReader(file)
        ]
    return {
        row["result"]: row
        for row in rows
        if {"result", "plan", "page"} <= row.keys() and Path(row["result"]).name == row["result"]
    }


def _write_summary(folder: Path, earlier: dict[str, dict], outcomes: dict[Job, tuple[str, str]]) -> None:
    names = ("plan", "page", "result", "outcome", "message", "fingerprint")
    rows = earlier | {
        job.result: dict(
            zip(
                names,
                (job.path.name, job.page or "", job.result, outcome, problem, "" if problem else job.fingerprint),
                strict=True,
            )
        )
        for job, (outcome, problem) in outcomes.items()
    }
    with whole_file(folder / SUMMARY) as draft, draft.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows(
            [names, *([inert(rows[result].get(name, "")) for name in names] for result in sorted(rows))]
        )
