import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
gc.set_threshold(200_000, 50)  # collecting after every few hundred objects took a seventh of the tests' time


def pytest_collection_finish():
    """What the tests have imported stays to the end, so the garbage collector need not walk it again and again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark data."""
    folder = Path(os.environ.get("MIRAGE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the benchmark data is absent: set MIRAGE_DATA to its folder")
    return folder


@pytest.fixture
def run():
    """Run the `mirage` command in this process; an unexpected exception fails the test."""
    from click.testing import CliRunner

    from mirage.cli.main import main

    return lambda *args, input=None: CliRunner().invoke(
        main, [str(arg) for arg in args], input=input, catch_exceptions=False
    )
