import numpy as np
import pytest

import lossbounds as lb

LOSSES = [(lb.square_loss, 4), (lb.hinge_loss, 1), (lb.logistic_loss, 1)]
HUBER = lb.Loss(lambda p, y: np.sqrt(1 + (p - y) ** 2), lambda p, y: (p - y) / np.hypot(1, p - y))


@pytest.mark.parametrize("loss", [lb.square_loss, lb.hinge_loss, lb.logistic_loss, HUBER])
def test_batched_runs_match_a_plain_loop(loss):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2, 3, 20, 4)), rng.choice([-1, 1], (2, 3, 20))
    runs = lb.online_gradient_descent(X, y, radius=0.8, step=0.3, loss=loss)
    for index in np.ndindex(2, 3):
        w = np.zeros(4)
        for t, (x, outcome) in enumerate(zip(X[index], y[index], strict=True)):
            assert runs.losses[index][t] == pytest.approx(loss(w @ x, outcome), abs=1e-6)
            slope = (loss(w @ x + 1e-6, outcome) - loss(w @ x - 1e-6, outcome)) / 2e-6
            w = w - 0.3 * slope * x
            assert runs.projected[index][t] == (np.linalg.norm(w) > 0.8 + 1e-12)
            w = w / max(1, np.linalg.norm(w) / 0.8)
            np.testing.assert_allclose(runs.iterates[index][t + 1], w, atol=1e-7)


@pytest.mark.parametrize(("loss", "G"), LOSSES)
@pytest.mark.parametrize("opponent", ["contrary", "switching", "alternating"])
@pytest.mark.parametrize("seed", range(3))
def test_regret_bound_against_opponents(loss, G, opponent, seed):
    m = 80
    X = np.random.default_rng(seed).normal(size=(m, 1 + seed)) + 2
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    y = np.where(np.arange(m) < m // 3 if opponent == "switching" else np.arange(m) % 2, 1, -1)
    options = {"radius": 1, "step": lb.tuned_steps(m, radius=1, gradient_bound=G), "loss": loss}
    for t in range(m * (opponent == "contrary")):
        y[t] = -1 if lb.online_gradient_descent(X, y, **options).iterates[t] @ X[t] > 0 else 1
    sequential = lb.online_gradient_descent(X, y, **options).losses.mean()
    regret = sequential - lb.FiniteDistribution(X, y).best_risk(loss=loss, radius=1)
    assert regret <= lb.bounds.descent_regret(m, radius=1, gradient_bound=G)


@pytest.mark.parametrize("loss", [loss for loss, _ in LOSSES])
def test_jensen_on_every_run(loss):
    rng = np.random.default_rng(0)
    source = lb.FiniteDistribution(rng.normal(size=(9, 3)), rng.choice([-1, 1], 9))
    runs = lb.online_gradient_descent(*source.sample((300, 25), rng), radius=2, step=0.4, loss=loss)
    each = source.linear_risk(runs.iterates[:, :-1], loss=loss)
    assert np.all(source.linear_risk(runs.average, loss=loss) <= each.mean(axis=1) + 1e-12)


@pytest.mark.parametrize(("size", "radius"), [(1e160, 1), (1e300, 1), (1e-160, 1e-170)])
def test_extreme_features_are_projected(size, radius):
    run = lb.online_gradient_descent([[3 * size, -4 * size]], [1], radius=radius, step=1)
    np.testing.assert_allclose(run.iterates[1] / radius, [0.6, -0.8])


def test_a_readers_own_loss_is_descended():
    quartic = lb.Loss(lambda p, y: (p - y) ** 4, lambda p, y: 4 * (p - y) ** 3)
    run = lb.online_gradient_descent([[1]], [1], radius=9, step=0.5, loss=quartic)
    assert run.iterates[1] == 2


def test_a_loss_that_overwrites_its_arguments_changes_nothing():
    def value(p, y):
        p -= y
        return p**2

    def derivative(p, y):
        p -= y
        return 2 * p

    in_place, rng = lb.Loss(value, derivative), np.random.default_rng(0)
    X, y = rng.normal(size=(20, 2)), rng.normal(size=20)
    ours, wanted = (
        lb.online_gradient_descent(X, y, radius=1, step=0.1, loss=loss)
        for loss in (in_place, lb.square_loss)
    )
    np.testing.assert_allclose(ours.losses, wanted.losses)
    sample = lb.FiniteDistribution(X, y)
    assert sample.best_risk(loss=in_place, radius=1) == pytest.approx(sample.best_risk(radius=1))
    predictions = np.ones(20)
    in_place(predictions, y)
    assert np.all(predictions == 1)


def test_an_overflow_names_its_step():
    with pytest.raises(ValueError, match="step 3 overflowed"):
        lb.online_gradient_descent([[1], [1], [1e300], [1]], [1, 1, -1, 1], radius=1, step=1)
