"""What is stored of a request to a named panel, and which profile it goes by."""

import secrets
import time
from functools import lru_cache, partial

from moot.engine.pipeline import Engine
from moot.engine.review_items import review_item
from moot.profile.masking import label_of, mask_panel
from moot.store.keys import DAY
from moot.store.panel_states import PanelState, Suspended
from moot.store.panels import Recording
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel
from moot.types.profile import Profile

_CHANCE = secrets.SystemRandom()
"""Workers are forked, and would share the state of an ordinary generator."""


@lru_cache(maxsize=256)
def parsed(profile: str) -> Profile:
    return Profile.from_json(profile)


def as_it_stands(profile: Profile | None, suspended: Suspended) -> Profile | None:
    reason = profile and dict(suspended).get(profile.certificate_id or "")
    return profile.suspend(reason) if profile and reason else profile


def recording_of(name: str, state: PanelState, panel: RecordedPanel, result: Consensus, engine: Engine) -> Recording:
    """Every request has the same chance of a check, whatever its decision, so that checks are a sample of them all."""
    seating = mask_panel(panel, result, engine.describe(panel))
    drawn, is_accepted = _CHANCE.random() < state.check_share, result.decision == "accept"
    profile = engine.roster.profile if engine.roster and is_accepted else None
    review = None
    if state.keep_days and result.clusters and (drawn or not is_accepted):
        item = review_item(panel, result, partial(label_of, seating, result), is_check=drawn)
        review = time.time() + state.keep_days * DAY, item.model_dump_json()
    return Recording(
        panel=name,
        seating=seating.model_dump_json(exclude_defaults=True),
        decision=result.decision,
        seats=len(result.ballots),
        calls_saved=sum(ballot.status == "not_asked" for ballot in result.ballots),
        drawn=drawn,
        certificate=profile.certificate_id if profile else None,
        max_error=profile.certificate.max_error if profile and profile.certificate else None,
        review=review,
    )
