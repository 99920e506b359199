"""Run an algorithm on every plan in a folder, on every core, skipping what is already done."""

import hashlib
import multiprocessing
import os
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

import psutil

from ..base.errors import FloorgraphError
from ..base.files import WRITING, file_digest, readable, shortened, version
from ..base.interface import PLAN_SUFFIXES, Command
from ..base.locations import Location
from ..base.progress import Progress
from ..base.schema import PAGE_PICTURE
from ..commands.options import PlanOptions
from ..sources.reading import page_count, pixel_count
from .algorithms import COMMANDS
from .summary import DONE, FAILED, SKIPPED, SUMMARY, UNCHANGED, Row, Summary, listed_name

BYTES_PER_WORKER, BYTES_PER_PIXEL = 900_000_000, 24
NOT_SEARCHED = "Subfolders are not searched."

Outcome = tuple[str, str]  # and its message


@dataclass(frozen=True)
class Job:
    path: Path
    page: int | None
    result: str
    fingerprint: str = ""

    def row(self, outcome: str, message: str) -> Row:
        fingerprint = "" if outcome == FAILED else self.fingerprint
        return Row(listed_name(self.path), str(self.page or ""), self.result, outcome, message, fingerprint)


def run_on_folder(command: Command, options: PlanOptions, progress: Progress) -> None:
    """INPUT may also be one file, of which every page is taken."""
    if options.output.exists() and not options.output.is_dir():
        raise FloorgraphError(f"{options.output} is a file. Give a folder for the results.")
    summary, jobs = Summary(options.output), []
    plans, sidecars, rows = _listed(options.input.path, options.output)
    for job, problem in _jobs(plans, sidecars, options, summary):
        earlier = summary.rows.get(job.result)
        if problem:
            rows.append(job.row(FAILED, problem))
        elif earlier and earlier.fingerprint == job.fingerprint and (options.output / job.result).exists():
            rows.append(job.row(UNCHANGED, earlier.message))
        else:
            jobs.append(job)
    total = len(jobs) + len(rows)
    with summary.updating(rows) as add:
        for job, outcome in _run(command.name, options, jobs):
            rows.append(row := job.row(*outcome))
            add(row)
            named = row.outcome == FAILED or not row.message
            progress(len(rows) / total, row.message if named else f"{row.result}: {row.message}")
    counts = Counter(row.outcome for row in rows)
    tally = ", ".join(f"{counts[one]} {one}" for one in (DONE, UNCHANGED, SKIPPED, FAILED) if counts[one])
    if counts[FAILED]:
        first = next(row.message for row in rows if row.outcome == FAILED)
        raise FloorgraphError(f"Plans: {tally}. {first} {options.output / SUMMARY} lists them all.")
    progress(1, f"Plans: {tally}." + f" {options.output / SUMMARY} lists what was skipped." * bool(counts[SKIPPED]))


def _listed(source: Path, output: Path) -> tuple[list[Path], dict[Path, list[Path]], list[Row]]:
    """The plans, their georeferencing files, and a row for everything else that is not this run's own."""
    if not source.exists():
        raise FloorgraphError(f"{source} does not exist.")
    folder = source.parent if source.is_file() else source
    present = sorted(folder.iterdir())
    paths = [source] if source.is_file() else present
    paths = [path for path in paths if not path.name.endswith(PAGE_PICTURE)]
    plans = [path for path in paths if path.suffix.lower() in PLAN_SUFFIXES and path.name[0] != "." and path.is_file()]
    if not plans:
        raise FloorgraphError(
            f"There are no plans in {source}. They would end in {', '.join(PLAN_SUFFIXES)}. {NOT_SEARCHED}"
        )
    by_name = {path.name.lower(): path for path in present}
    sidecars = {plan: [by_name[name] for name in _georeferencing_of(plan) if name in by_name] for plan in plans}
    known, same_folder = {*plans, *chain(*sidecars.values())}, output.resolve() == folder.resolve()
    skipped = []
    for path in (path for path in paths if path not in known):
        if (same_folder and (path.suffix == ".gpkg" or path.name == SUMMARY)) or path.resolve() == output.resolve():
            continue
        reason = "It is hidden." if path.name[0] == "." else "It is not a kind of file that Floorgraph reads."
        skipped.append(Row(listed_name(path), "", "", SKIPPED, NOT_SEARCHED if path.is_dir() else reason))
    return plans, sidecars, skipped


def _georeferencing_of(plan: Path) -> list[str]:
    kind = plan.suffix[1:]
    endings = (f"{kind[0]}{kind[-1]}w", f"{kind}w", "wld", "prj", f"{kind}.aux.xml")
    return [f"{plan.stem}.{ending}".lower() for ending in endings]


def _jobs(
    plans: list[Path], sidecars: dict[Path, list[Path]], options: PlanOptions, summary: Summary
) -> Iterator[tuple[Job, str]]:
    # A result stays with the plan that it was made from, even when a namesake joins the folder.
    named = {(row.plan, row.page): result for result, row in summary.rows.items()}
    taken, settings = {result.casefold() for result in summary.rows}, _settings(options)
    for path in plans:
        try:
            pages, digests, problem = page_count(path), [*map(file_digest, [path, *sidecars[path]])], ""
        except (FloorgraphError, OSError) as error:
            pages, digests, problem = 1, [], str(error)
        fingerprint = hashlib.sha256(repr((digests, settings)).encode()).hexdigest()[:16]
        for page in range(1, pages + 1) if pages > 1 else [None]:
            name = named.get((listed_name(path), str(page or "")))
            name = name or next(name for name in _result_names(path, page) if name.casefold() not in taken)
            taken.add(name.casefold())
            yield Job(path, page, name, fingerprint), problem


def _result_names(plan: Path, page: int | None) -> Iterator[str]:
    for stem in chain([plan.stem], (f"{plan.stem}_{plan.suffix[1:]}{'_' * number}" for number in count())):
        yield shortened(readable(stem) + (f"-{page}" if page else "")) + ".gpkg"


def _settings(options: PlanOptions) -> list[object]:
    given = {name: value for name, value in vars(options).items() if name not in ("input", "output")}
    chosen = sorted((name, str(value)) for name, value in given.items() if value is not None)
    files = [Location.parse(value).path for _, value in chosen]
    return [version(), chosen, [file.stat().st_mtime_ns for file in files if os.path.isfile(file)]]  # noqa: PTH113


def _size(job: Job) -> int:
    try:
        return pixel_count(job.path, job.page)
    except FloorgraphError:
        return 0  # its own run says what is wrong


def _run(name: str, options: PlanOptions, jobs: list[Job]) -> Iterator[tuple[Job, Outcome]]:
    sizes = {job: _size(job) for job in jobs}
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
                job = futures[future]
                yield job, (FAILED, f"The engine stopped before {job.path.name} was done, perhaps for lack of memory.")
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


def _work(name: str, options: PlanOptions, job: Job) -> Outcome:
    own = replace(options, input=Location(job.path), page=job.page, output=options.output / job.result)
    said: list[str] = []
    try:
        COMMANDS[name].run(own, lambda _, message: said.append(message))
    except FloorgraphError as error:
        return FAILED, str(error)
    except Exception as error:  # one plan must not stop the rest
        return FAILED, f"{job.path.name} failed unexpectedly ({type(error).__name__}: {error})."
    return DONE, " ".join(filter(None, said))
