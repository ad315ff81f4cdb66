import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from fuseloc.data.readers.tables import read_numbers, read_table, write_table
from fuseloc.data.storage.files import read_lines
from fuseloc.data.storage.outputs import spreadsheet_text
from fuseloc.errors import InputError

IDS = ["NA", "001", "1e5"]


def assert_clean(path):
    table = read_table(path)
    assert table.columns.tolist() == ["id", "call", "score"]
    assert table["id"].tolist() == IDS
    assert read_numbers(path, table["score"]).tolist() == pytest.approx([0.5, 1, float("nan")], nan_ok=True)


@pytest.mark.parametrize(
    "text",
    [
        "id\tcall\tscore\nNA\ta\t0.5\n001\tb\t1\n1e5\tc\n",
        "\ufeffid;call;score\r\nNA;a;0,5\r\n;;\r\n001;b;1\r\n1e5;c;NA\r\n",
        'Results, March,,\n\n id , call ,score,\n"NA","a, b",0.5,\n001,b,1,\n1e5,c,,\n',
        "# made by a tool\n#id\tcall\tscore\nNA\t\"5' end\t0.5\n001\tb\t1\n# a note\n1e5\tc\t-\n",
        "id  call score\nNA  a 0.5\n001 b 1\nid  call score\n1e5 c ?\n",
        "@relation r\n@attribute id string\n@attribute call {a,b}\n@attribute score real\n"
        "@data\nNA,a,.5\n001,b,1\n1e5,?,?\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "table").write_bytes(text.encode())
    assert_clean(tmp_path / "table")


def test_xlsx(tmp_path):
    book = Workbook()
    for row in (["A title"], [], ["id", "call", "score"], ["NA", "a", 0.5], ["001", "b", 1], ["1e5", "c"]):
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    assert_clean(tmp_path / "table.xlsx")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("\n", "is empty"),
        ("id,score,score\na,1,2\n", "line 1: the header has the column 'score' twice"),
        ("id,score\na,1\nb,1,2\nc,1\nd,1\n", "line 3: has 3 cells"),
        ("id,score\n\na,high\n", "line 3: 'high' in column 'score' is not a number"),
    ],
)
def test_refusals(tmp_path, text, problem):
    (tmp_path / "table").write_text(text)
    with pytest.raises(InputError, match=problem):
        read_numbers(tmp_path / "table", read_table(tmp_path / "table")["score"])


def test_lines_keep_their_numbers_across_blocks(tmp_path):
    lines = [f"{number} é" for number in range(1, 70_000)]
    (tmp_path / "lines").write_bytes("\r\n".join(lines).encode())
    assert list(read_lines(tmp_path / "lines")) == list(enumerate(lines, 1))


_CELLS = st.text("aN1 ,;\"'=-é", min_size=1, max_size=5).map(str.strip).filter(bool)


@given(st.lists(st.tuples(_CELLS, _CELLS), min_size=1, max_size=5), st.sampled_from(["round.tsv", "round.csv"]))
def test_round_trip_with_formulas_made_text(tmp_path_factory, rows, name):
    path = tmp_path_factory.getbasetemp() / name
    write_table(pd.DataFrame(rows, columns=["id", "note"]), path)
    assert read_table(path).to_numpy().tolist() == [list(map(spreadsheet_text, row)) for row in rows]
