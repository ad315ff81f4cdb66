import pytest

from tests.browser import browser_fixture, opened_fixture  # noqa: F401
from tests.made_up_results import made_up, write_results


@pytest.fixture(scope="session")
def made_up_annotation():
    return made_up()


@pytest.fixture(scope="session")
def results(tmp_path_factory, made_up_annotation):
    return write_results(tmp_path_factory.mktemp("results"), made_up_annotation)
