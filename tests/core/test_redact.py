import subprocess
import sys
from pathlib import Path

import pytest

import afterword
from afterword.core.redact import redact

KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIabc\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("used ghp_" + "Ab1" * 12 + " here", "used [secret] here"),
        ("key sk-ant-api03-" + "xY1" * 10, "key [secret]"),
        ("id AKIA" + "A1" * 8 + ".", "id [secret]."),
        (f"a {KEY} b", "a [secret] b"),
        ("DB_PASSWORD=swordfish make", "DB_PASSWORD=[secret] make"),
        ('{"api_key": "abc def"}', '{"api_key": [secret]}'),
        ("the password is hunter22 now", "the password is [secret] now"),
        ("Authorization: Bearer abcdef0123456789", "Authorization: Bearer [secret]"),
        ("postgres://app:pw@db.internal/x", "postgres://[secret]@db.internal/x"),
        ("ask dev.one+ci@example.com.", "ask [email]."),
        ("in /home/someone/src and /Users/someone", "in ~/src and ~"),
        (r"at C:\Users\Some One\src", r"at ~\src"),
        ("at /mnt/c/Users/someone/src", "at ~/src"),
        ("see https://github.com/team/app/pull/4.", "see [repository]."),
        ("clone git@example.com:team/app.git", "clone [repository]"),
        ("ran\n```python\nx = 1\n```\nthen", "ran\n[code]\nthen"),
        (r'{"said": "ran ```python\nx = 1\n``` then"}', '{"said": "ran [code] then"}'),
        ("Error: ```js let x = 1 ``` after ```make test```", "Error: [code] after ```make test```"),
    ],
)
def test_private_text_is_replaced_and_the_rest_is_kept(text, cleaned):
    assert redact(text) == cleaned
    assert redact(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "The token: expired after an hour, and the password was wrong.",
        "Pinned react@18.2.0 and @types/node in src/home/index.ts.",
        "Basic authentication is described at https://docs.python.org/3/library/.",
        "Set API_KEY=$API_KEY; sk-learn-style-estimators-everywhere.",
        "No ``` block shows commit 3f2a9c1d5e7b8a0c4f6d2e1b9a8c7d6e5f4a3b2c.",
    ],
)
def test_ordinary_notes_are_untouched(text):
    assert redact(text) == text


HEX = "9f3c1b7e5a2d4c6e" + "8b0a1f3d5c7e9b2a"


@pytest.mark.parametrize(
    "form",
    [
        "export DB_PASSWORD_PROD={}",
        "OPENAI_KEY={}",
        "stripeKey: '{}'",
        "GITHUB_PAT={}",
        '{{"auth": "{}"}}',
        'api_key: str = "{}"',
        'os.environ["SERVICE_TOKEN_2"] = "{}"',
        "define('AUTH_SALT', '{}');",
        'setPassword("{}")',
        '<add key="ApiKey" value="{}"/>',
        "- name: DB_PASSWORD\n  value: {}",
        "<password>{}</password>",
        "Server=db;Uid=sa;Pwd={};",
        "app:{}@tcp(db:3306)/shop",
        "jdbc:oracle:thin:app/{}@db:1521",
        "https://{}@example.invalid/a",
        "https://example.invalid/a?sv=1&sig={}",
        "CREATE USER app IDENTIFIED BY '{}'",
        "Authorization: SSWS {}",
        "redis-cli -h db -a {} ping",
        "mongosh -u app -p {}",
        "sqlcmd -U sa -P {}",
        *(f"used {prefix}{{}}" for prefix in ("dckr_pat_", "glrt-", "shpat_", "dapi", "hvs.")),
        *(f"used {prefix}{{}}" for prefix in ("xai-", "lin_api_", "sbp_", "acme_live_")),
    ],
)
def test_a_secret_is_known_by_its_name_its_place_or_its_prefix(form):
    assert HEX not in redact(form.format(HEX))


@pytest.mark.parametrize(
    "text",
    [
        "max_token=4096",
        "max_tokens: 100000, use_token=True",
        f"cache_key={HEX}",
        f"commit {HEX}",
        "PASSWORD_FILE=./secrets/db",
        "PASSWORD_MIN_LENGTH=12",
        "sorted(rows, key=operator.itemgetter(1))",
        "key: user_profile_settings_v2",
        "redis-cli -h db ping",
    ],
)
def test_a_count_a_path_or_another_kind_of_key_is_kept(text):
    assert redact(text) == text


def test_a_plain_command_loads_no_regular_expression():
    script = (
        "import sys; sys.path.append(sys.argv[1]); from afterword.core.redact import redact;"
        "redact('pytest -q tests/test_cart.py\\n3 passed in 0.1s'); print('re' in sys.modules)"
    )
    source = str(Path(afterword.__file__).parents[1])
    assert subprocess.check_output([sys.executable, "-SIc", script, source]).strip() == b"False"


@pytest.mark.parametrize(
    "prefix", ["glwt-", "dp.scim.", "cfut_", "xwfp-", "ABSK", "OWN-glpat-", "acme_", "pat-eu1-"]
)
def test_a_random_token_goes_whatever_its_prefix(prefix):
    assert redact(f"used {prefix}{'Zq7Lm2Xv9R' * 4} here") == "used [secret] here"


@pytest.mark.parametrize(
    "name", ["test_Http2StreamResetWhileSending404After3Retries", "build-" + "9f3c1b7e" * 5]
)
def test_a_long_name_and_a_hash_are_no_tokens(name):
    assert redact(name) == name
