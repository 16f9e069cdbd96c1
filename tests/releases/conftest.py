import pytest

from support.released import refusing_server


@pytest.fixture
def released(release, tmp_path, monkeypatch):
    """A fresh copy of the release's folders and inputs, as the current folder. No model may be asked."""
    monkeypatch.chdir(release.unpack(tmp_path))
    with refusing_server() as requests:
        yield tmp_path
    assert requests == []
