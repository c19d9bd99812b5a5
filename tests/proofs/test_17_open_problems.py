"""Chapter 17's lower bound at T = 2, by listing every case in exact fractions."""

import itertools
from collections import defaultdict
from fractions import Fraction

import pytest


@pytest.mark.parametrize("J", [1, 2, 5])
@pytest.mark.parametrize("L", [2, 100])
def test_one_training_example(J, L):
    seen = defaultdict(lambda: [0, 0])  # the probability of what the rule sees, and that times y_2
    best = 0
    for j, s in itertools.product(range(1, J + 1), (1, -1)):
        near = [(L ** (j - 1), sign, Fraction(1, 4)) for sign in (1, -1)]
        examples = [(L**j, s, Fraction(1, 2)), *near]
        for (x_1, y_1, p_1), (x_2, y_2, p_2) in itertools.product(examples, repeat=2):
            seen[x_1, y_1, x_2][0] += p_1 * p_2 / (2 * J)
            seen[x_1, y_1, x_2][1] += p_1 * p_2 / (2 * J) * y_2
        b = sum(p * x * y for x, y, p in examples)
        A = sum(p * x**2 for x, _, p in examples)
        best += (1 - b**2 / A) / (2 * J)
    least_loss = 1 - sum(total**2 / chance for chance, total in seen.values())
    assert least_loss == Fraction(7, 8) - Fraction(1, 8 * J)
    assert 2 * (least_loss - best) >= Fraction(3, 4) - Fraction(1, 4 * J) - Fraction(1, L**2)
