import io

import numpy as np
import pytest

from cnn_model.errors import DtcnnWarning, InputError

pytestmark = pytest.mark.filterwarnings("error")

GLIDER = ".O. ..O OOO"


def savetxt(**options):
    file = io.StringIO()
    np.savetxt(file, [[0, 1, 0], [0, 0, 1], [1, 1, 1]], **options)
    return file.getvalue()


SAVED = {
    "bare": "0,1,0\n0,0,1\n1,1,1",
    "typed": "0, 1, 0,\n0, 0, 1,\n1, 1, 1,",
    "no separator": "010\n001\n111",
    "bars": "0|1|0\n0|0|1\n1|1|1",
    "quoted": '"0","1","0"\n"0","0","1"\n"1","1","1"',
    "write.csv": '"","V1","V2","V3"\n"1",0,1,0\n"2",0,0,1\n"3",1,1,1',
    "write.csv of some rows": '"","V1","V2","V3"\n"7",0,1,0\n"1",0,0,1\n"4",1,1,1',
    "write.csv2": '"";"V1";"V2";"V3"\n"1";0,0;1,0;0,0\n"2";0,0;0,0;1,0\n"3";1,0;1,0;1,0',
    "write.table": '"V1" "V2" "V3"\n"1" 0 1 0\n"2" 0 0 1\n"3" 1 1 1',
    "write.table with numbered columns": '"1" "2" "3"\n"1" 0 1 0\n"2" 0 0 1\n"3" 1 1 1',
    "printed by R": "     [,1] [,2] [,3]\n[1,]    0    1    0\n[2,]    0    0    1\n[3,] 1 1 1",
    "logical": "a\tb\tc\nFALSE\tTRUE\tFALSE\nFalse\tfalse\tTrue\nTRUE\tTRUE\tTRUE",
    "savetxt": savetxt(),
    "savetxt with comments": savetxt(delimiter=",", header="0,1,1", footer="end", fmt="%.1f"),
    "save -ascii -tabs": savetxt(fmt="%16.7e", delimiter="\t", newline="\t\n"),
    "to_csv": ",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1",
    "named rows": '"top, first",0,1,0\nmiddle,0,0,1\nlast,1,1,1',
    "named rows and columns": "row,One,Two,Three\na,0,1,0\nb,0,0,1\nc,1,1,1",
    "heading of two lines": '"a\nb",c,d\n0,1,0\n0,0,1\n1,1,1',
    "sheet with a title": "sep=;\nGlider 1;;;\n;;;\n;a;b;c\n;0;1;0\n;0;0;1\n;1;1;1\n;;;\n",
}


@pytest.mark.parametrize("how", SAVED)
def test_a_grid_keeps_its_size(read, rows, how):
    board = read(SAVED[how])
    assert (rows(board), board.rule) == (GLIDER, None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,1\n1,0", ".O O."),
        ("0,1", ".O"),
        ("1.0\n0.0", "O ."),
        ("x\n0\n1", ". O"),
        (",0,1\n0,1,1\n1,0,1", "OO .O"),
        (",0,1\n,1,0", ".O O."),
        ("a,b\n0,1\n1,1", ".O OO"),
        ("r1,0,1\nr2,1,1", ".O OO"),
        ('"V1" "V2"\n"1" 0 1\n"2" 1 1', ".O OO"),
        ("My glider\n0 1 0\n0 0 1", ".O. ..O"),
    ],
)
def test_small_grids_whose_labels_look_like_cells(read, rows, text, expected):
    assert rows(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,2\n0,1,0\n0,0,1\n1,1,1", ":1: .*taken as a header"),
        ("1,0,1,0\n2,0,0,1\n3,1,1,1", "taken as row names"),
        ("0,1,0\n\n0,0,1\n1,1,1", ":2: lines with no cells"),
    ],
)
def test_a_guess_is_reported(read, rows, text, cause):
    with pytest.warns(DtcnnWarning, match=cause):
        assert rows(read(text)) == GLIDER


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1\n1,0.5", ":2: '0.5' in column 2 is not a cell"),
        ("0.5,0.25\n1,0", ":1: '0.5' in column 1"),
        ("0,1\n1,2", ":2: '2' in column 2"),
        ("2,1\n0,1\n1,0", ":1: '2' in column 1"),
        ("0,l,0\n0,0,1", ":1: 'l' in column 2"),
        ("O1,1,0\n0,0,1", ":1: "),
        ("NA,NA\n0,1", ":1: 'NA'"),
        ("NaN,0\nNaN,1", ":1: 'NaN'"),
        ("0,1\n#N/A,1\n1,1", ":2: '#N/A'"),
        ("0 1\n1 010", ":2: '010'"),
        ("a,b\n0,1\na,b\n1,0", ":3: 'a'"),
        ("0,1,0\n1,,1", ":2: column 2 is empty"),
        (",,\n,1,1\n,1,1", ":2: column 1 is empty"),
        ("a,b,c\n0,1,\n1,1,", ":2: column 3 is empty"),
        ("a,b,c\n,0,1\n,1,1", ":2: column 1 is empty"),
        ("0,1,0\n1,1", ":2: this row ends at column 2, but line 1 at column 3"),
        (",a,b\n0,1,0\n0,0,1", ":1: .*row names or cells"),
        ('0,1\n1,"0\n1,1', ":2: a quote is not closed"),
        ('"a,b\n0,1\n1,1', ":1: a quote is not closed"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=f"pattern.dat{message}"):
        read(text)
