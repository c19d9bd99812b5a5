"""Samples from a finite distribution as tallies: how often each of its examples was drawn."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy
from scipy.special import gammaln

from .._checks import Array

MAX_TALLY_ENTRIES = 5_000_000
BATCH_ENTRIES = 200_000
_MAX_BINOMIAL_TRIALS = 10_000_000


def binomial(T: int, p: float) -> tuple[Any, Array]:
    """The possible counts among T - 1 trials, and their probabilities."""
    if T > _MAX_BINOMIAL_TRIALS:
        raise ValueError(
            f"T={T:,} is past the limit of {_MAX_BINOMIAL_TRIALS:,} for this exact sum; "
            "use a formula from lossbounds.bounds"
        )
    counts = np.arange(T)
    probabilities = scipy.stats.binom.pmf(counts, T - 1, p)
    return counts[probabilities > 0], probabilities[probabilities > 0]


def refuse_long_sum(atoms: int, size: int, limit: int) -> None:
    """Refuse to list the ways to spread `size` draws over `atoms` examples, if too many."""
    smaller = min(size, atoms - 1)
    if smaller > 30 or math.comb(size + atoms - 1, smaller) > limit:
        raise ValueError(
            f"the exact sum has more than {limit:,} terms, its limit here; pass runs= to simulate"
        )


def list_tallies(atoms: int, size: int) -> Any:
    """Every way to spread `size` draws over `atoms` examples, as rows."""
    tallies, left = np.zeros((1, 0), dtype=np.intp), np.array([size])
    for _ in range(atoms - 1):  # give the next example each possible share of the draws left
        parent = np.repeat(np.arange(len(left)), left + 1)
        drawn = np.arange(len(parent)) - np.searchsorted(parent, parent)
        tallies, left = np.column_stack([tallies[parent], drawn]), left[parent] - drawn
    return np.column_stack([tallies, left])


def all_sequences(atoms: int, size: int) -> Any:
    """Every sequence of `size` draws, as rows."""
    sequences = list(itertools.product(range(atoms), repeat=size))
    return np.array(sequences, dtype=np.intp).reshape(len(sequences), size)


def of_sequences(sequences: Any, atoms: int) -> Any:
    """The tally of each row."""
    return np.column_stack([np.sum(sequences == atom, axis=1) for atom in range(atoms)])


def all_tallies(p: Array, size: int, limit: int) -> tuple[Any, Array]:
    """Every tally of `size` draws, with its probability, which may underflow to 0."""
    refuse_long_sum(len(p), size, limit)
    tallies = list_tallies(len(p), size)
    weights = np.exp(log_orders(tallies) + tallies @ np.log(p))
    return tallies, weights / weights.sum()


def log_orders(tallies: Any) -> Any:
    """The logarithm of the number of sequences that have each tally."""
    return gammaln(tallies.sum(axis=1) + 1) - gammaln(tallies + 1).sum(axis=1)


def random_tallies(p: Array, size: int, runs: int, rng: np.random.Generator) -> Iterator[Any]:
    """`runs` independent tallies of `size` draws, in batches."""
    atoms = len(p)
    batch = max(1, BATCH_ENTRIES // atoms)
    for start in range(0, runs, batch):
        rows = min(batch, runs - start)
        if size >= atoms:
            yield rng.multinomial(size, p, rows).astype(np.intp)  # a browser has 32-bit indices
        else:
            drawn = rng.choice(atoms, (rows, size), p=p) + atoms * np.arange(rows)[:, None]
            drawn = drawn.ravel().astype(np.intp)
            yield np.bincount(drawn, minlength=rows * atoms).reshape(rows, atoms)


def draw_once_more(tallies: Any, sums: Array, p: Array) -> tuple[Any, Array]:
    """The tallies after one more draw. Each gets its parents' `sums`, times the draw's chance."""
    atoms = len(p)
    children = (tallies + np.eye(atoms, dtype=np.intp)[:, None]).reshape(-1, atoms)
    distinct, places = np.unique(children, axis=0, return_inverse=True)
    merged = np.zeros((len(distinct), *sums.shape[1:]))
    for rows, probability in zip(places.reshape(atoms, -1), p, strict=True):
        merged[rows] += probability * sums
    return distinct, merged
