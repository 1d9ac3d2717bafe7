"""Fitting on stored panels, across an upgrade. Every request here is simulated."""

import pytest
from simulation import simulate, with_signals

import moot
from moot.engine import method
from moot.kinds.values import AnyValue
from moot.profile.masking import outcome_of
from moot.server.computing import compute
from moot.server.learning import StoredPanel, fit_stored
from moot.server.requests import ConsensusRequest
from moot.store.panel_states import PanelState
from moot.types.masked_panel import MaskedPanel

SKILLS = {"ace": 0.97, "bee": 0.6, "cat": 0.6}


def serve(panels, profile=None, **settings):
    stored = profile and profile.to_json()
    requests = [ConsensusRequest.parse({"answers": p["answers"], "panel": "sums", **settings}) for p in panels]
    return [compute(request, PanelState(stored)) for request in requests]


def labelled(panels, **settings):
    history = []
    for panel, (result, recording) in zip(panels, serve(panels, **settings), strict=True):
        right = next((at for at, each in enumerate(result["clusters"]) if each["value"] == panel["truth"]), None)
        stored = MaskedPanel.model_validate_json(recording.seating)
        history.append(StoredPanel(stored, outcome_of(stored, right, None)))
    return history


def as_first_release(history):
    """0.1.0 stored neither the method nor a panel's own settings."""
    return [
        StoredPanel(masked.model_copy(update={"settings": first_settings(masked.settings)}), o)
        for masked, o, *_ in history
    ]


def first_settings(settings):
    return {name: value for name, value in settings.items() if name not in ("method", "quorum")}


def ask(profile, outputs="111", **settings):
    answers = [{"agent_id": name, "output": output} for name, output in zip(SKILLS, outputs, strict=True)]
    return serve([{"answers": answers}], profile, **settings)[0].result


@pytest.fixture
def old(monkeypatch):
    monkeypatch.setattr(method, "VERSION", 1)
    return as_first_release(labelled(simulate(SKILLS, 400)))


@pytest.fixture
def upgrade(monkeypatch):
    return lambda: monkeypatch.setattr(method, "VERSION", 2)


@pytest.mark.parametrize("max_error", [None, 0.15, 0.001])
def test_a_stored_profile_still_weighs_and_says_that_the_method_changed(old, upgrade, max_error):
    profile, _ = fit_stored(old, max_error)
    profile = profile.model_copy(update={"matching": {k: v for k, v in profile.matching.items() if k != "method"}})
    assert "method_changed" not in ask(profile)["reason_codes"]
    upgrade()
    assert ask(profile, "122")["value"] == "1"
    for outputs in ("111", "122", "123"):
        result = ask(profile, outputs)
        assert result["reason_codes"].count("method_changed") == 1
        assert max_error is None or result["decision"] != "accept"


@pytest.mark.parametrize("newer", [0, 20])
def test_older_panels_lend_weights_but_no_certificate(old, upgrade, newer):
    upgrade()
    profile, left_out = fit_stored(old + labelled(simulate(SKILLS, newer, seed=1)), 0.15)
    assert (left_out, profile.report.labelled, ask(profile, "122")["value"]) == (0, 400 + newer, "1")
    assert (profile.certificate.all_seats.threshold, profile.certificate.early_stop.threshold) == (None, None)
    assert f"the {newer} panels labelled since" in profile.certificate.all_seats.why_not
    assert (ask(profile)["decision"], "method_changed" in ask(profile)["reason_codes"]) == ("verify", True)


@pytest.mark.parametrize(
    ("newer", "max_error", "settings"), [(200, 0.15, {}), (80, 0.3, {}), (200, 0.15, {"match": "rules"})]
)
def test_enough_current_panels_are_certified_however_many_are_older(old, upgrade, newer, max_error, settings):
    upgrade()
    profile, left_out = fit_stored(old * 5 + labelled(simulate(SKILLS, newer, seed=1), **settings), max_error)
    result = ask(profile, **settings)
    assert (left_out, result["decision"], result["reason_codes"][0]) == (2000, "accept", "certified")
    assert "method_changed" not in result["reason_codes"]


def test_a_revised_kind_is_a_change_of_method_too(old, monkeypatch):
    monkeypatch.setattr(AnyValue, "version", 99)
    assert fit_stored(old, 0.15)[0].certificate.all_seats.threshold is None


def test_under_one_method_panels_of_the_first_release_count_with_later_ones(monkeypatch):
    monkeypatch.setattr(method, "VERSION", 1)
    history = labelled(simulate(SKILLS, 200), quorum=2)
    profile, left_out = fit_stored(as_first_release(history[:100]) + history[100:], 0.15)
    assert (left_out, ask(profile, quorum=2)["decision"]) == (0, "accept")


def test_a_bad_bound_is_refused_after_an_upgrade_too(old, upgrade):
    upgrade()
    with pytest.raises(moot.UsageError, match="max_error"):
        fit_stored(old, 5)


def test_signals_are_stored_and_learnt():
    profile, _ = fit_stored(labelled(with_signals(simulate(dict.fromkeys(SKILLS, 0.6), 200))), None)
    assert list(profile.agents[0].signals) == ["sure"]
