import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_result_cache(tmp_path_factory):
    """Tests share one result cache, and leave the user's alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path_factory.mktemp("results")))
        yield
