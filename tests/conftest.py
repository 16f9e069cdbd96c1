from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """Published data sets, which their licences keep out of this repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the published data sets are not beside this checkout")
    return folder


@pytest.fixture
def no_report(monkeypatch):
    """Drawing charts takes longer than the rest of a small run, and these tests do not look at them."""
    monkeypatch.setattr("likecases.rendering.folder.write_page", lambda page, path: None)
