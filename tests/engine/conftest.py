import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

from drawn import flat, run

settings.register_profile(
    "quick", derandomize=True, max_examples=30, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def plan():
    return flat()


@pytest.fixture(scope="session")
def picture(plan, tmp_path_factory):
    path = tmp_path_factory.mktemp("plan") / "flat.png"
    Image.fromarray(plan.picture).save(path)
    return path


@pytest.fixture(scope="session")
def first_result(picture):
    run("digitize", picture, "--output", picture.with_suffix(".gpkg"))
    return picture.with_suffix(".gpkg")


@pytest.fixture
def result(first_result, picture, tmp_path):
    """A copy that the test may change."""
    shutil.copy(picture, tmp_path)
    return Path(shutil.copy(first_result, tmp_path))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[3] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the shared folder beside the checkout")
    return folder
