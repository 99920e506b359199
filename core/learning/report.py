"""The HTML report of `train` and `evaluate`: one file, with nothing to fetch."""

from pathlib import Path

import jinja2

from ..base.files import RESOURCES, whole_file
from .fitting import Curve
from .scores import Scores


def write_report(
    path: Path,
    model_name: str,
    scores: Scores,
    basis: str,
    curve: Curve | None = None,
    earlier: Scores | None = None,
    later: Scores | None = None,
) -> None:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(RESOURCES), autoescape=True)
    page = environment.get_template("report.html").render(
        model_name=model_name, scores=scores, basis=basis, curve=curve, earlier=earlier, later=later
    )
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8")
