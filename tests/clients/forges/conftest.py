import pytest

from tests.support.forges import FAKES, KINDS, hosting
from tests.support.gitea import gitea_server  # noqa: F401


@pytest.fixture(autouse=True)
def _group_by_words(home, monkeypatch):
    monkeypatch.setenv("AFTERWORD_EMBEDDINGS", "words")


@pytest.fixture(params=KINDS)
def hosted(request):
    with hosting(request.param, request) as made:
        yield made


@pytest.fixture(params=FAKES)
def fake(request):
    with hosting(request.param, request) as made:
        yield made


@pytest.fixture
def github(request):
    with hosting("github", request) as made:
        yield made


@pytest.fixture
def azure(request):
    with hosting("azure", request) as made:
        yield made
