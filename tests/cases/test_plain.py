import random

from likecases.cases.formats import Delimited
from likecases.cases.plain import plain_cells
from likecases.cases.reading import read_table
from likecases.errors import InputError

PLAIN = [
    "a",
    "b",
    "007",
    "NA",
    "",
    "x y ",
    '"a"',
    '" q"',
    '""',
    "é",
    "\ta",
    "#",
    "\x1c",
    "\u2028",
    "\\",
    "\xa0",
]
ODD = [" a", '"a,b;c"', '"a""b"', 'a"b', '"a', '"a"b', '"a\nb"', "a\rb", "\n", ",", ";", ' "a"', "\r", "\x00"]


def outcome(path, no_header):
    try:
        table = read_table(path, expect=["a"], no_header=no_header)
    except InputError as error:
        return str(error)
    return table.frame.schema, table.frame.rows(), table.rows.to_list(), table.lines.to_list()


def test_a_file_that_is_split_whole_gives_the_table_or_the_error_that_it_gives_row_by_row(
    tmp_path, monkeypatch
):
    rng, path, whole = random.Random(0), tmp_path / "table.csv", 0
    for _ in range(400):
        separator, end, width = rng.choice(",;\t|"), rng.choice(["\n", "\r\n"]), rng.randint(1, 3)
        pool = PLAIN + rng.sample(ODD, rng.randint(0, 2))
        rows = [rng.choices(pool, k=width) for _ in range(rng.randint(0, 5))]
        for _ in range(rng.choice([1, 1, 1, 2])):
            rows.insert(rng.choice([0, 0, 1, 3]), ["a", "b", rng.choice(["c", ""])][:width])
        text = end.join(map(separator.join, rows)) + rng.choice([end, end, "", end * 2])
        path.write_bytes(text.encode())
        whole += plain_cells(Delimited(path.name, text, separator)) is not None
        no_header = rng.random() < 0.2
        found = outcome(path, no_header)
        with monkeypatch.context() as patch:
            patch.setattr("likecases.cases.rows.plain_cells", lambda file: None)
            assert found == outcome(path, no_header), repr(text)
    assert 100 < whole < 300
