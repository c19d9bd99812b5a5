"""What an earlier release pickled still opens and predicts. Add a file here; never replace one."""

import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import InconsistentVersionWarning

import lossbounds as lb


def sentences(text):
    return " ".join(text.split()).split(". ")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("version", ["0.1.0"])
def test_stored_predictors(version):
    stored = pickle.loads(
        (Path(__file__).parents[1] / "data" / f"stored-{version}.pickle").read_bytes()
    )
    assert len(stored["predictors"]) == 5
    for predictor, predictions in stored["predictors"]:
        np.testing.assert_allclose(predictor.predict(stored["queries"]), predictions, atol=1e-12)
    assert "95% confidence" in str(predictor)
    assert stored["distribution"].best_risk() == pytest.approx(stored["best risk"])


@pytest.fixture(scope="module")
def every_kind():
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        return pickle.loads(
            (Path(__file__).parents[1] / "data/every-kind-0.1.0.pickle").read_bytes()
        )


def test_every_path_of_every_predictor(every_kind):
    assert len(every_kind["predictors"]) == 19
    for name, (predictor, predictions) in every_kind["predictors"].items():
        np.testing.assert_allclose(
            predictor.predict(every_kind["queries"]), predictions, 1e-9, 1e-12, err_msg=name
        )
        if name in every_kind["weights"]:
            weights, intercept = every_kind["weights"][name]
            np.testing.assert_allclose(
                [*predictor.coef_, predictor.intercept_], [*weights, intercept], 1e-9, 1e-12
            )
    certificate = every_kind["predictors"]["certificate"][0]
    assert all(sentence in str(certificate) for sentence in sentences(every_kind["printed"]))
    assert certificate.bound == every_kind["bound"]


def test_losses_results_and_distributions(every_kind):
    stored = every_kind["objects"]
    for name in ("square_loss", "log_loss", "hinge_loss", "logistic_loss"):
        assert stored[name] is getattr(lb, name)
    assert stored["own loss"](3, 4) == 5 and stored["own loss"].derivative(3, 4) == -1
    with pytest.raises(ValueError, match="labels 3 and 4"):
        stored["own loss"](3, 5)

    source = stored["distribution"]
    assert (
        source.linear_risk(pd.Series([0.0])) == source.risk(pd.Series([0, 0])) == pytest.approx(1)
    )
    again = lb.excess_risk(lb.Vovk(), source, 5, runs=4, seed=0)
    np.testing.assert_allclose(stored["estimate"].samples, again.samples)
    assert stored["estimate"].stderr == pytest.approx(again.stderr)
    for old, new in zip(stored["conversions"], lb.conversion_excess_risk(source, 5), strict=True):
        assert old.value == pytest.approx(new.value)
    assert stored["descent"].iterates.ravel().tolist() == [0, 1, -1, 1]
    assert stored["unfitted"].fit([[1], [2]], [3, 3]).predict([[0]]) == pytest.approx(0)
    assert list(stored["named columns"].feature_names_in_) == ["a", "b", "c"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.filterwarnings("ignore::RuntimeWarning:sklearn.naive_bayes")
@pytest.mark.parametrize("release", ["second-release", "third-release", "fourth-release"])
def test_the_later_releases(release):
    stored = pickle.loads(
        (Path(__file__).parents[1] / "data" / release / "objects.pickle").read_bytes()
    )
    for name, (predictor, predictions) in stored["predictors"].items():
        for each in (predictor, pickle.loads(pickle.dumps(predictor))):
            np.testing.assert_allclose(
                each.predict(stored["queries"]), predictions, 1e-7, 1e-9, err_msg=name
            )
        if name in stored["weights"]:
            np.testing.assert_allclose(predictor.coef_, stored["weights"][name][0], 1e-9, 1e-12)
    for name, printed in stored["printed"].items():
        assert sentences(printed)[0] == sentences(str(stored["predictors"][name][0]))[0]
    source, best = stored["distribution"]
    assert source.best_risk(radius=0.1) == pytest.approx(best)
    assert stored["estimate"].value == pytest.approx(lb.excess_risk(lb.Vovk(), source, 3).value)
    assert stored["conversions"].averaged.value == pytest.approx(
        lb.conversion_excess_risk(source, 3).averaged.value
    )
    assert "2 steps" in repr(stored["descent"]) and stored["estimate"].against is None
    if "comparison" in stored:
        table, stderr, samples = stored["comparison"]
        np.testing.assert_array_equal(table.stderr, stderr)
        np.testing.assert_array_equal(table.samples, samples)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_wrong_weights_that_a_model_had_cached_are_worked_out_again():
    path = Path(__file__).parents[1] / "data/third-release/weights-read.pickle"
    stored = pickle.loads(path.read_bytes())
    refitted = lb.LeastSquares(fit_intercept=True).fit(stored["X"], stored["y"])
    np.testing.assert_allclose(stored["model"].coef_, refitted.coef_, 1e-5)
