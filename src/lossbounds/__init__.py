"""Predictors and risk bounds that turn an on-line record into a guarantee on new data."""

from . import bounds, problems
from .averages import shifted_forecast, suffix_forecast
from .certificate import Certificate, certify
from .conversion import Conversions, conversion_excess_risk
from .density import (
    bayes_excess_risk,
    bernoulli_excess_risk,
    bernoulli_leave_one_out_gap,
    gaussian_excess_risk,
    gaussian_leave_one_out_gap,
    shrunk_mean,
)
from .descent import Descent, online_gradient_descent, tuned_steps
from .distributions import FiniteDistribution, coin_distribution
from .experiments import Comparison, compare, descent_experiment
from .forecaster import regret, vovk_forecast
from .kernel import KernelForsterWarmuth
from .losses import Loss, hinge_loss, log_loss, logistic_loss, square_loss
from .martingale import azuma_bound, betting_bound
from .online import Averaged, online_predictions
from .opponent import WorstCase, worst_case
from .reading.table import read_table
from .regression import ForsterWarmuth, LeastSquares, Vovk, leverages
from .reweighted import ReweightedVovk
from .risk import Estimate, excess_risk, expected_value, leave_one_out_gap

__version__ = "0.4.0"

__all__ = [
    "Averaged",
    "Certificate",
    "Comparison",
    "Conversions",
    "Descent",
    "Estimate",
    "FiniteDistribution",
    "ForsterWarmuth",
    "KernelForsterWarmuth",
    "LeastSquares",
    "Loss",
    "ReweightedVovk",
    "Vovk",
    "WorstCase",
    "azuma_bound",
    "bayes_excess_risk",
    "bernoulli_excess_risk",
    "bernoulli_leave_one_out_gap",
    "betting_bound",
    "bounds",
    "certify",
    "coin_distribution",
    "compare",
    "conversion_excess_risk",
    "descent_experiment",
    "excess_risk",
    "expected_value",
    "gaussian_excess_risk",
    "gaussian_leave_one_out_gap",
    "hinge_loss",
    "leave_one_out_gap",
    "leverages",
    "log_loss",
    "logistic_loss",
    "online_gradient_descent",
    "online_predictions",
    "problems",
    "read_table",
    "regret",
    "shifted_forecast",
    "shrunk_mean",
    "square_loss",
    "suffix_forecast",
    "tuned_steps",
    "vovk_forecast",
    "worst_case",
]
