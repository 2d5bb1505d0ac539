from pathlib import Path

import pytest

from afterword.core.paths import find_places
from afterword.core.settings import Settings
from afterword.core.settings_faults import faults


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("[hook]\nsampel = 0.5", "hook.sampel is not a setting; did you mean hook.sample?"),
        ("[Hook]\nMax-Turns = 1", "did you mean hook.max_turns?"),
        ('[hook]\ncheckpoint = "never"', "did you mean checkpoint?"),
        ("signs = false", "did you mean signs.enabled?"),
        ('"hook.sample" = 0.5', '"hook.sample" is not a setting; did you mean hook.sample?'),
        ("colour = 1", "colour is not a setting."),
        ('[hook]\nclaims = "no"', "hook.claims must be true or false."),
    ],
)
def test_a_slip_is_named_with_what_was_meant(text, ending):
    Path("afterword.toml").write_text(text)
    (fault,) = faults(Settings(find_places()))
    assert fault.endswith(ending)


def test_the_keys_of_a_setting_that_is_a_table_are_the_users_own():
    Path("afterword.toml").write_text('[forge.owners]\n"deploy.v2" = "team"')
    assert faults(Settings(find_places())) == []


def test_any_command_names_it_once_and_still_works(cli, repo):
    Path("afterword.toml").write_text("[hook]\nsampel = 0.5")
    reply = cli("signals", "list", "--json").json
    assert reply["ok"] and [issue["code"] for issue in reply["issues"]] == ["bad_settings"]
    shown = cli("signals", "list")
    assert shown.err.count("did you mean hook.sample?") == 1 and "sampel" not in shown.out
