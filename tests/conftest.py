from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """Published data sets, which their licences keep out of this repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the published data sets are not beside this checkout")
    return folder
