import gzip
import json
from pathlib import Path

import pytest

from afterword.core.errors import AfterwordError
from afterword.core.parse_errors import json_fault
from afterword.core.settings import read_toml
from afterword.core.text import as_text


@pytest.mark.parametrize(
    "data",
    [
        "\ufeff\ufeffcafé, thé\r\n".encode(),
        "café, thé\r\n\x1a".encode("cp1252"),
        "café, thé\n\0\0\0".encode("utf-16"),
        "café, thé\n".encode("utf-16-le"),
    ],
)
def test_marks_padding_and_other_encodings_read_as_clean_text(data):
    assert as_text(data, "f") == "café, thé\n"


@pytest.mark.parametrize(
    "text",
    ["Il a dit «\xa0Été…\xa0» hier.", "informações", "þýðing", "Testi päättyy virheeseen — taas."],
)
def test_western_text_is_not_taken_for_another_code_page(text):
    assert as_text(text.encode("cp1252"), "f") == text


def test_utf8_with_a_character_cut_short_is_still_read():
    assert as_text("数据库迁移步骤".encode()[:-1], "f") == "数据库迁移步\ufffd"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("a,миграция".encode("cp1251"), "neither Unicode nor Windows-1252"),
        ("a,数据库迁移".encode("gbk"), "neither Unicode nor Windows-1252"),
        ("a,テスト".encode("shift_jis"), "neither Unicode nor Windows-1252"),
        (gzip.compress(b"a,b", mtime=0), "gzip"),
        (rb"{\rtf1\ansi a,b}", "rich text"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_what_would_be_garbled_is_named(data, cause):
    with pytest.raises(AfterwordError, match=cause):
        as_text(data, "f")


@pytest.mark.parametrize(
    ("text", "slip"),
    [
        ("{\n“a”: 1}", "curly quotes"),
        ("{'a': 1}", "single quotes"),
        ('{\n<<<<<<< HEAD\n"a": 1}', "merge conflict"),
        ("```json\n{}", "code fence"),
    ],
)
def test_the_slip_behind_bad_json_is_named(text, slip):
    with pytest.raises(ValueError, match="Expecting") as failure:
        json.loads(text)
    assert slip in json_fault(failure.value)


def test_the_slip_behind_bad_toml_is_named():
    Path("f.toml").write_text('a = 1\nb =\xa0"x"\n', "utf-8")
    with pytest.raises(AfterwordError, match=r"line 2.*no-break space"):
        read_toml("f.toml")
