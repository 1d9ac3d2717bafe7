"""Turn the logit's own probability, which is too sure of itself, into a calibrated one."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from moot.profile.history import Floats, History
from moot.profile.weights import Logit, posterior
from moot.tally.by_profile import MOST_LOG_ODDS
from moot.types.profile import Calibrator

_START = np.array(Calibrator(intercept=-0.7, log_odds=0.5, share=1, margin=1, heads=0.5))
_STIFFNESS = np.array(Calibrator(intercept=0.1, log_odds=9, share=3, margin=3, heads=3))


def vote_features(history: History, logit: Logit, whole: History, usual_seats: float, *, stopped: bool) -> Floats:
    """A row a panel, as `weighing.features` gives for one. `whole` is the history before any early stop."""
    rows = np.arange(len(history))
    scores = history.scores(logit.weights)
    leader = scores.argmax(axis=1)
    second, first = np.sort(np.c_[scores, np.zeros(len(history))], axis=1)[:, -2:].T
    likely = np.clip(posterior(history, logit)[rows, leader], 1e-12, 1 - 1e-12)
    available = whole.available(logit.weights)
    if logit.weights.ndim == 1:
        available = np.maximum(available, np.median(available))
    seats = np.maximum(history.present.sum(axis=1), 1 if stopped else usual_seats)
    log_odds = np.clip(np.log(likely / (1 - likely)), -MOST_LOG_ODDS, MOST_LOG_ODDS)
    shares = first / available, (first - second) / available, history.sizes[rows, leader] / seats
    return np.column_stack([np.ones(len(history)), log_odds, *shares])


def unknown_shares(history: History, logit: Logit) -> Floats:
    """A row a panel, as `ByProfile.unknown_share` gives for one."""
    if (effects := history.effects) is None:
        return np.zeros(len(history))
    scores = history.scores(logit.weights)
    leaders = np.arange(len(history)), scores.argmax(axis=1)
    lacking = replace(history, effects=effects._replace(factors=effects.factors * effects.unknown))
    return np.asarray(lacking.scores(logit.weights)[leaders] / np.maximum(scores[leaders], 1e-300))


def fit_doubt(log_odds: Floats, unknown: Floats, outcomes: Floats) -> float:
    """The share of their log-odds that leaders with `unknown` signals must lose to be calibrated.

    An unknown signal weighs as the median does, but it may hide a bad value, which the median rules out.
    """

    def loss(doubt: float) -> float:
        logits = log_odds - doubt * unknown * np.maximum(log_odds, 0)
        return float(np.sum(np.logaddexp(0, logits) - outcomes * logits))

    return round(float(min(np.linspace(0, 1, 101), key=loss)), 2)


def fit_calibrator(features: Floats, outcomes: Floats) -> Calibrator:
    """Logistic regression on held-out votes. With few of them, it stays near a typical panel's coefficients."""

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        logits, gap = features @ coefficients, coefficients - _START
        value = np.sum(np.logaddexp(0, logits) - outcomes * logits) + _STIFFNESS @ gap**2 / 2
        return value, features.T @ (expit(logits) - outcomes) + _STIFFNESS * gap

    return Calibrator(*map(float, minimize(loss, _START, jac=True, method="L-BFGS-B").x))
