import gc
from pathlib import Path

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Collecting imports torch and every SDK. Their objects never die, so no sweep need look at them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    """A worker takes a whole file at a time. Those with a real model go first, so that both end together."""
    longest = {item.path for item in items if item.get_closest_marker("model")}
    items.sort(key=lambda item: item.path not in longest)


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
