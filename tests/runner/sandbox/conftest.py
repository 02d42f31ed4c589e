import pytest


@pytest.fixture
def tmp_path(tmp_path):
    """Empty as ever, but at the same path for every test.

    Path patterns are compiled for the machine's folders, which would be half of each test's time.
    """
    steady = tmp_path.with_name("sandbox")
    steady.mkdir()
    yield steady
    steady.rename(tmp_path)
