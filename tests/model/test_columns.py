from cnn_model.support.columns import aligned

ROWS = [["a", "", "bbb", "c"], ["dd", "", "e", ""]]


def test_flush_left():
    assert aligned(ROWS) == ["a  bbb c", "dd e"]


def test_flush_right():
    assert aligned(ROWS, "  ", flush_right=True) == [" a  bbb  c", "dd    e"]


def test_no_rows():
    assert aligned([]) == []
