"""Every identifier has a lab that can be solved, and a neighbour's answers do not fit it."""

import contextlib
import io

import pytest
from made_up_class import YEAR

from book._tools.course.material import sets

LABS = ["lab1", "lab2", "lab3"]
# The programs and the number of a step are the same for everyone.
SHARED = {
    "lab1": {"lab1-2-visible", "lab1-2-hidden"},
    "lab2": {"lab2-2-visible", "lab2-2-hidden"},
    "lab3": {"lab3-1-visible", "lab3-1-hidden", "lab3-5-hidden"},
}


def solved(name, identifier):
    """The variables after the key's cells have run, short of the plot."""
    scope = {"identifier": identifier}
    for cell in sets.load(name, YEAR).key.cells:
        if cell.id.endswith(("-setup", "-data", "-answer")) and "plt." not in cell.source:
            with contextlib.redirect_stdout(io.StringIO()):
                exec(cell.source, scope)
    return scope


def passed(name, answers, identifier):
    lab, ids = sets.load(name, YEAR), set()
    for test in lab.tests:
        scope = {"identifier": identifier} | {key: answers[key] for key in lab.names}
        with contextlib.suppress(AssertionError):
            exec(f"{lab.setup}\n{test.source}", scope)
            ids.add(test.id)
    return ids


@pytest.mark.parametrize("name", LABS)
def test_own_answers_pass_and_a_neighbours_do_not(name):
    lab, answers = sets.load(name, YEAR), solved(name, "ada")
    assert passed(name, answers, " ADA ") == {test.id for test in lab.tests}
    # One neighbour may share a round number by chance.
    assert passed(name, answers, "bo") & passed(name, answers, "cy") == SHARED[name]


@pytest.mark.parametrize("name", LABS)
def test_sixteen_of_a_labs_twenty_points_are_marked_automatically(name):
    lab = sets.load(name, YEAR)
    assert (lab.automatic_points, lab.hand_points) == (16, 4)


def test_three_digits_of_a_probability_are_enough(capsys):
    lab, scope = sets.load("lab3", YEAR), solved("lab3", "ada")
    low, high, _ = scope["own_coin"]()
    [test] = [test for test in lab.tests if "hard_prior" in test.source]
    exec(
        f"{lab.setup}\n{test.source}",
        scope | {"hard_prior": [(p, 0.333) for p in (low, (low + high) / 2, high)]},
    )
    assert "Right. The claim fails" in capsys.readouterr().out
    with pytest.raises(AssertionError, match="sum to 1"):
        scope["ratio"](None, [1, 1, 1], [1, 1, 1], [0.3] * 3)
