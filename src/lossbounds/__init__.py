"""Predictors and risk bounds that turn an on-line record into a guarantee on new data."""

from typing import Any

from . import _lazy

__version__ = "0.4.0"

# Each is imported when it is first used. __init__.pyi lists the same names for editors.
_HOMES = {
    ".bounds": ["bounds"],
    ".problems": ["problems"],
    ".averages": ["shifted_forecast", "suffix_forecast"],
    ".certificate": ["Certificate"],
    ".certifying": ["certify", "certify_fitted"],
    ".conversion": ["Conversions", "conversion_excess_risk"],
    ".density": [
        "bayes_excess_risk",
        "bernoulli_excess_risk",
        "bernoulli_leave_one_out_gap",
        "gaussian_excess_risk",
        "gaussian_leave_one_out_gap",
        "shrunk_mean",
    ],
    ".descent": ["Descent", "online_gradient_descent", "tuned_steps"],
    ".distributions": ["FiniteDistribution", "coin_distribution"],
    ".experiments": ["Comparison", "compare", "descent_experiment"],
    ".forecaster": ["regret", "vovk_forecast"],
    ".kernel": ["KernelForsterWarmuth"],
    ".losses": ["Loss", "hinge_loss", "log_loss", "logistic_loss", "square_loss", "zero_one_loss"],
    ".martingale": ["azuma_bound", "betting_bound"],
    ".online": ["Averaged", "online_predictions"],
    ".opponent": ["WorstCase", "worst_case"],
    ".reading.table": ["read_table"],
    ".regression": ["ForsterWarmuth", "LeastSquares", "Vovk", "leverages"],
    ".reweighted": ["ReweightedVovk"],
    ".risk": ["Estimate", "excess_risk", "expected_value", "leave_one_out_gap"],
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    return _lazy.public_name(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return [*__all__, *globals()]
