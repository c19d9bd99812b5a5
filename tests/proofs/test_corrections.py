"""The one entry of the corrections page that no chapter's cell computes."""

import pytest

import lossbounds as lb


def test_least_squares_need_not_be_zero_outside_the_span():
    rules = lb.LeastSquares(), lb.Vovk(), lb.ForsterWarmuth()
    assert [r.fit([[1, 1]], [2]).predict([[1, 0]])[0] for r in rules] == pytest.approx([1, 0, 0])
