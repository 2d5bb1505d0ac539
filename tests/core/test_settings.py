import pytest

from afterword.core.errors import AfterwordError
from afterword.core.options import all_options
from afterword.core.options.share import ADAPTER
from afterword.core.options.signs import FILES
from afterword.core.options.store import DATABASE_URL
from afterword.core.options.supervisor import DETECTORS
from afterword.core.paths import find_places
from afterword.core.settings import Option, Settings
from afterword.core.settings_faults import faults

SIZE = Option("part.size", 3, "", env="AFTERWORD_SIZE")


def settings(**options):
    return Settings(find_places(), **options)


def test_a_variable_beats_the_project_which_beats_the_user(repo, home, monkeypatch):
    assert settings()[SIZE] == 3
    (home / ".config/afterword").mkdir(parents=True)
    (home / ".config/afterword/afterword.toml").write_text("part.size = 4")
    assert settings()[SIZE] == 4
    repo.write("afterword.toml", "[part]\r\nsize = 5\r\n".encode("utf-16"))
    assert settings()[SIZE] == 5
    monkeypatch.setenv("AFTERWORD_SIZE", "6")
    assert settings()[SIZE] == 6


@pytest.mark.parametrize(
    ("text", "cause"), [('part.size = "big"', "part.size must be a whole"), ("[part\n", "line 1")]
)
def test_a_bad_setting_is_named_but_never_stops_the_hook(repo, text, cause):
    repo.write("afterword.toml", text)
    with pytest.raises(AfterwordError, match=cause):
        settings()[SIZE]
    assert settings(forgiving=True)[SIZE] == 3


def test_the_hooks_cache_follows_an_edit(repo):
    for size in (4, 50):
        repo.write("afterword.toml", f"part.size = {size}")
        assert [settings(forgiving=True)[SIZE] for _ in range(2)] == [size, size]


def test_a_clones_guarded_setting_counts_only_while_that_value_is_trusted(repo):
    repo.write("afterword.toml", 'store.url = "sqlite:///one"')
    assert settings()[DATABASE_URL] == ""
    settings().trust(all_options())
    assert settings()[DATABASE_URL] == "sqlite:///one"
    repo.write("afterword.toml", 'store.url = "sqlite:///two"')
    assert settings()[DATABASE_URL] == ""


CODE = [(FILES, '["own.py"]'), (FILES, '"own.py"'), (DETECTORS, '["own.py"]')]
CODE += [(ADAPTER, '"own.py:Name"')]


@pytest.mark.parametrize(("option", "value"), CODE)
@pytest.mark.parametrize("at_first", ["x = 1", None])
def test_trust_in_code_ends_when_its_content_changes(repo, option, value, at_first):
    repo.write("afterword.toml", f'store.url = "sqlite:///one"\n{option.key} = {value}')
    if at_first:
        repo.write("own.py", at_first)
    settings().trust(all_options())
    assert settings().code(option) == [str(repo.path / "own.py")]
    repo.write("own.py", "x = 2")
    assert settings().is_withheld(option)
    assert (settings()[option], settings().code(option)) == (option.default, [])
    assert settings()[DATABASE_URL] == "sqlite:///one"
    settings().trust(all_options())
    assert settings()[option]


@pytest.mark.parametrize(("option", "value"), CODE)
def test_code_that_the_user_names_is_never_taken_from_a_clone(repo, home, option, value):
    repo.write("afterword.toml", f"{option.key} = {value}")
    folder = home / ".config/afterword"
    folder.mkdir(parents=True)
    (folder / "afterword.toml").write_text(f"{option.key} = {value}")
    assert settings().code(option) == [str(folder / "own.py")]


def test_a_trusted_value_of_the_wrong_type_is_still_named(repo):
    repo.write("afterword.toml", "signs.files = 3")
    settings().trust(all_options())
    with pytest.raises(AfterwordError, match="must be a list"):
        settings().code(FILES)


def test_a_misspelt_key_is_reported(repo):
    repo.write("afterword.toml", '[store]\nurl = ""\nprojekt = "a"')
    assert faults(settings())[0].endswith(
        "store.projekt is not a setting; did you mean store.project?"
    )
