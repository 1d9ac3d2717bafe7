"""Fit a profile to stored panels, some of which an earlier release may have read."""

from collections.abc import Sequence
from contextlib import suppress
from statistics import mode
from typing import NamedTuple, cast

from moot.engine.fitting import ENOUGH_FOR_WEIGHTS, Fitter, check_max_error
from moot.engine.grouping import Matching
from moot.engine.method import describe_method, is_current, method_in
from moot.engine.pipeline import Engine
from moot.errors import MootError, UsageError
from moot.profile.learning import FEWEST_LABELS
from moot.profile.masking import labelled
from moot.types.certificate import Certificate, CertificateBound
from moot.types.masked_panel import MaskedPanel, ReportedOutcome
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile
from moot.types.vocabulary import Match


class StoredPanel(NamedTuple):
    masked: MaskedPanel
    outcome: ReportedOutcome | None
    sampled: bool = True
    """Whether it belongs to the random sample."""
    is_stale: bool = False
    """Whether it came before a change in traffic that suspended a certificate."""


class _Stored(NamedTuple):
    panel: RecordedPanel
    """With its outcome, if it has one, as `expected`."""
    settings: tuple[tuple[str, str], ...]
    """Apart from the method."""
    method: str
    is_current: bool
    is_labelled: bool
    is_stale: bool


def fit_stored(history: Sequence[StoredPanel], max_error: float | None) -> tuple[Profile, int]:
    """The profile, and how many panels were left out.

    Panels that were read under another method cannot be read again, since their text is not kept. They lend weights
    while the current ones are too few, and never count towards a certificate.
    """
    check_max_error(max_error)
    stored = list(map(_restore, history))
    current = _commonest([each for each in stored if each.is_current])
    alike = _commonest(stored)
    older = [each for each in alike if not each.is_current]
    if not older or _are_enough(current, older):
        return _fit(current, current[0].method, max_error), len(stored) - len(current)

    if max_error and current:
        with suppress(UsageError):  # These few may hold no vote at all.
            profile = _fit(current, current[0].method, max_error)
            if profile.certificate and profile.certificate.is_earned:
                return profile, len(stored) - len(current)

    # The profile goes by the older method's name, so that each result says `method_changed`.
    profile = _fit(alike, older[-1].method, None)
    if max_error:
        why_not = (
            f"the {len(_labelled(current)):,} panels labelled since moot's method changed do not prove it, and older "
            "ones cannot; report more outcomes, then fit again"
        )
        unearned = CertificateBound(threshold=None, why_not=why_not)
        certificate = Certificate(max_error=max_error, rows=0, all_seats=unearned, early_stop=unearned)
        profile = profile.model_copy(update={"certificate": certificate})
    return profile, len(stored) - len(alike)


def _restore(stored: StoredPanel) -> _Stored:
    masked = stored.masked
    # 0.1.0 kept a panel's own settings, such as its quorum, only on the panel.
    settings = describe_method(masked.panel, ()) | masked.settings
    del settings["method"]
    return _Stored(
        panel=labelled(masked, stored.outcome).model_copy(update={"sampled": stored.sampled}),
        settings=tuple(sorted(settings.items())),
        method=method_in(masked.settings),
        is_current=_is_current(masked),
        is_labelled=stored.outcome is not None,
        is_stale=stored.is_stale,
    )


def _is_current(masked: MaskedPanel) -> bool:
    """Whether the same request would be read under the same method now. That depends on its kind."""
    request = masked.panel.model_copy(update={"kind": masked.settings.get("kind")})
    try:
        kinds = Matching(cast(Match, masked.settings.get("match", "meaning"))).candidates(request)
    except MootError:  # Its kind is not installed.
        return False
    return is_current(masked.settings, describe_method(request, kinds))


def _labelled(stored: Sequence[_Stored]) -> list[_Stored]:
    return [each for each in stored if each.is_labelled]


def _commonest(stored: Sequence[_Stored]) -> list[_Stored]:
    """Those that were read and matched in the commonest way, going by the labelled ones if there are any."""
    if not stored:
        return []
    usual = mode(each.settings for each in reversed(_labelled(stored) or stored))
    return [each for each in stored if each.settings == usual]


def _are_enough(current: Sequence[_Stored], older: Sequence[_Stored]) -> bool:
    """Whether the weights can do without the older panels."""
    labels = len(_labelled(current))
    if _labelled(older):
        return labels >= ENOUGH_FOR_WEIGHTS
    return labels >= FEWEST_LABELS or len(current) >= ENOUGH_FOR_WEIGHTS


def _fit(stored: Sequence[_Stored], method: str, max_error: float | None) -> Profile:
    fitter = Fitter(Engine(Matching("rules"), settings=dict(stored[0].settings, method=method)), max_error)
    for each in stored:
        fitter.add(each.panel)
    return fitter.fit(since=sum(each.is_stale for each in stored))
