from pathlib import Path

import openpyxl
import pytest

from afterword.core.errors import AfterwordError
from afterword.measure.rows import column_key, read_rows

CLEAN = "id,prompt\n1,café\n2,b\n"
CELLS = [{"id": "1", "prompt": "café"}, {"id": "2", "prompt": "b"}]
ONE, TWO = '{"id": "1", "prompt": "café"}', '{"id": "2", "prompt": "b"}'


def rows(content, columns=()):
    Path("rows").write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_rows("rows", columns))


@pytest.mark.parametrize("columns", [(), ("id", "prompt")])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        CLEAN.strip(),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Results\n\n" + CLEAN,
        "Results,\n,\n" + CLEAN + ",\n \n\x1a",
        f"```csv\n{CLEAN}```\n",
        '"id","prompt"\n"1", "café"\nid,prompt\n"2","b"\n',
        "| id | prompt |\n|---|:--|\n| 1 | café |\n| 2 | b |\n",
        f"{ONE}\n\n{TWO}",
        f"// exported\n{ONE},\n{TWO},\n",
        f"[{ONE}, {TWO}]",
        f"{ONE}\n{TWO}".replace("}", ",}"),
        f"[\n{ONE}, // first\n{TWO},\n]".replace("}", ",}"),
        f"[\n  {ONE},\n  {TWO}\n]\n",
        f"{ONE}\n{TWO}\n".replace("{", "{\n"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content, columns):
    assert [row.cells for row in rows(content, columns)] == CELLS


def test_commas_in_cells_do_not_outvote_the_separator():
    assert rows("id;prompt\n1;a, b, c\n2;d, e, f\n")[0].cells == {"id": "1", "prompt": "a, b, c"}


def test_known_names_find_the_header_under_export_details():
    found = rows("Exported,today\nBy,tool\n\n" + CLEAN, ["id"])
    assert [(row.line, row.cells) for row in found] == [(5, CELLS[0]), (6, CELLS[1])]


def test_a_long_cell_with_line_ends_stays_whole():
    prompt = "x" * 200_000 + '\n"y"'
    first, second = rows('id,prompt\n1,"' + prompt.replace('"', '""') + '"\n2\n')
    assert first.cells["prompt"] == prompt
    assert (second.line, second.cells) == (4, {"id": "2", "prompt": ""})


def test_a_bad_row_is_reported_and_the_rest_are_read():
    assert [row.problem for row in rows("id,prompt\n1,a,b\n2,b\n")] == [
        "has 3 cells where the header has 2",
        None,
    ]
    found = rows(f'{{"id": \n{ONE}\n7\n')
    assert [(row.line, bool(row.problem)) for row in found] == [(1, True), (2, False), (3, True)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,prompt\n1,"a\n2,b\n', "line 2: a quote opens"),
        ("id,ID\n1,2\n", "2 columns named `id`"),
        (f"[\n{ONE},\n", "cut off"),
        (f"[\n{ONE},\n{{oops}}\n]", "line 3: not valid JSON"),
        (b"\xd0\xcf\x11\xe0old", "not text"),
        (b"PK\x03\x04cut", "no readable .xlsx"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_its_cause(content, cause):
    with pytest.raises(AfterwordError, match=cause):
        rows(content)


def test_an_empty_file_has_no_rows_and_a_missing_one_is_named():
    assert rows("") == rows("\n \n") == rows("[]") == []
    with pytest.raises(AfterwordError, match="Cannot read gone"):
        list(read_rows("gone"))


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns():
    book = openpyxl.Workbook()
    book.active.append([7])
    book.create_sheet().append(["id", "hidden"])
    book.worksheets[1].sheet_state = "hidden"
    sheet = book.create_sheet()
    sheet["A2"], sheet["C2"], sheet["A3"], sheet["C3"], sheet["A9"] = "id", "ok", "x", True, 2
    book.save("book.xlsx")
    assert [(row.line, row.cells) for row in read_rows("book.xlsx", ["id"])] == [
        (3, {"id": "x", "ok": "true"}),
        (9, {"id": "2", "ok": ""}),
    ]


def test_column_names_are_compared_without_case_or_punctuation():
    assert column_key(" Ground State ") == column_key("ground-state") == "ground_state"
