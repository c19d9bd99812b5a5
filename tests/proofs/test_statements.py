"""Each result's constants, read from its statement and held to the package's bounds."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from tex_values import value_after

import lossbounds as lb
from lossbounds import bounds

BOOK = Path(__file__).parents[2] / "book"
TEXT = "\n".join(
    "".join(cell["source"])
    for part in ("paper", "note", "beyond")
    for path in (BOOK / part).glob("*.ipynb")
    for cell in json.loads(path.read_text("utf-8"))["cells"]
)
STATEMENTS = dict(re.findall(r"(?s):::\{prf:\w+\}[^\n]*\n:label: (\S+)\n(.*?)\n:::", TEXT))

# No two are equal or simply related, so that a wrong letter shows.
n, T, m, k, N, t = 3, 47, 46, 11, 7, 5
Y, X, U, G, M, a, alpha, delta = 1.7, 1.3, 0.6, 2.9, 2.3, 0.4, 1.9, 0.03
LETTERS = {"n": n, "d": n, "T": T, "m": m, "k": k, "N": N, "t": t, "a": a, "c": M}
LETTERS |= {"Y": Y, "X": X, "U": U, "G": G, "M": M, r"\alpha": alpha, r"\delta": delta}
ROWS, OUTCOMES = np.random.default_rng(0).normal(size=(T, n)), np.linspace(-1, 2, T)
LETTERS |= {r"\xi": lb.leverages(ROWS), "y": OUTCOMES, r"\mathbb E\,\|y\|^2": M}
LETTERS |= {r"\mathbb E": 1, r"\dim \operatorname{span}\{x_1, \dots, x_T\}": n}

paper = bounds.regression_excess(n, T, outcome_bound=Y)
best = bounds.minimax_excess_upper(n, T, outcome_bound=Y)
hoeffding = bounds.hoeffding_deviation(m, loss_bound=M, delta=delta)
ball = {"radius": U, "instance_bound": X}
# The label, the words before the formula, and its value.
CLAIMS = [
    ("theorem-3-1", r"\mathcal E_T =", bounds.gaussian_excess(T, second_moment=M)),
    ("theorem-5-1", r"\mathcal E_T \le", bounds.bernoulli_excess(T)),
    ("theorem-6-2", r"\mathcal E_T &\le", bounds.regression_gap(ROWS, OUTCOMES)),
    ("theorem-6-2", "y_t^2 \\\\\n&\\le", paper),
    ("theorem-6-2", r"&\le", paper),
    ("theorem-7-1", r"\mathcal E_T \ge", bounds.gaussian_excess(T)),
    ("cor-clipped", r"\le", 4 * paper),
    ("prop-centring", r"y_0| \le Y$, then $\mathcal E_T \le", paper),
    ("prop-centring", r"\le", 4 * paper),
    ("cor-vovk", r"\le", 5 / 4 * best),
    ("thm-138", r"\le", 1.38 * best),
    ("thm-constant-one", r"\le", T * best),
    ("cor-minimax", "between", bounds.minimax_excess_lower(n, T, outcome_bound=Y)),
    ("cor-minimax", r"\text{and}", best),
    (
        "prop-worst-regret",
        "at most",
        bounds.worst_case_regret(n, T, alpha=a, instance_bound=X, outcome_bound=Y),
    ),
    ("prop-expected-regret", "at most", bounds.expected_regret(n, T, outcome_bound=Y)),
    ("prop-inverse-visits", "at least", bounds.inverse_visits_lower(n, T, concentration=alpha)),
    ("thm-ogd", r"\eta_t =", lb.tuned_steps(t, radius=U, gradient_bound=G)[-1]),
    ("thm-ogd", "at most", bounds.descent_regret(m, radius=U, gradient_bound=G)),
    ("thm-azuma", r"Z_t \le", hoeffding),
    ("cor-hoeffding", r"\mu +", hoeffding),
    ("thm-note-2", "& +", bounds.martingale_deviation(m, loss_bound=M, delta=delta)),
    ("thm-fourteen", r"\eta_t =", lb.tuned_steps(t, radius=U, gradient_bound=4 * U * X**2)[-1]),
    ("thm-fourteen", "& +", bounds.descent_excess(m, delta=delta, **ball)),
    (
        "thm-fast-and-sure",
        "at most",
        bounds.shifted_forecast_excess(m, n, outcome_bound=Y, delta=delta),
    ),
    (
        "thm-no-logarithm",
        r"\quad \le",
        bounds.suffix_forecast_excess(m, n, outcome_bound=Y, delta=delta, first=k),
    ),
    ("prop-test-set", "at most", bounds.hoeffding_deviation(k, loss_bound=4, delta=delta)),
    (
        "prop-finite-class",
        "at most",
        2 * bounds.hoeffding_deviation(m, loss_bound=4, delta=delta / (2 * N)),
    ),
    # The package has no function for these. Their proofs' tests use the same constants.
    ("lemma-spare-square", "at most", 4 * n),
    ("prop-rademacher", r"\le", 6 / m**0.5),
    ("prop-exponential-weights", "within", 8 * np.log(N) / m),
]


@pytest.mark.parametrize(("label", "opening", "wanted"), CLAIMS, ids=[row[0] for row in CLAIMS])
def test_a_statement_has_the_packages_constants(label, opening, wanted):
    statement = STATEMENTS[label].replace(r"\quad\text{and}", r";\text{and}")
    statement = statement.replace(r"\end{aligned}", ";")
    assert value_after(statement, opening, LETTERS) == pytest.approx(wanted, rel=1e-12)


def test_no_rate_is_stated_without_a_check():
    rates = {label for label, text in STATEMENTS.items() if re.search(r"nY\^2|\\sqrt", text)}
    assert len(rates) > 15 and rates <= {label for label, _, _ in CLAIMS}
