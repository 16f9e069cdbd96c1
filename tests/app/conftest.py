import pytest

from likecases.models.hosted import typed_keys
from support.app import User


@pytest.fixture
def user(tmp_path):
    yield User(tmp_path / "audits")
    typed_keys.clear()
