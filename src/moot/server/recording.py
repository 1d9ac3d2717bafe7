"""What is stored of a request to a named panel."""

import secrets
import time
from functools import lru_cache, partial

from moot.engine.pipeline import Engine
from moot.engine.review_items import review_item
from moot.profile.masking import label_of, mask_panel
from moot.store.keys import DAY
from moot.store.panel_states import PanelState
from moot.store.panels import Recording
from moot.tally.by_profile import Roster
from moot.types.consensus import Consensus
from moot.types.panel import RecordedPanel

_CHANCE = secrets.SystemRandom()
"""Workers are forked, and would share the state of an ordinary generator."""


def recording_of(name: str, state: PanelState, panel: RecordedPanel, result: Consensus, engine: Engine) -> Recording:
    """Every request has the same chance of a check, whatever its decision, so that checks are a sample of them all."""
    seating = mask_panel(panel, result, engine.describe(panel))
    drawn, is_accepted = _CHANCE.random() < state.check_share, result.decision == "accept"
    certificate, max_error = _certificate_of(engine.roster) if engine.roster and is_accepted else (None, None)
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
        certificate=certificate,
        max_error=max_error,
        review=review,
    )


@lru_cache(maxsize=256)
def _certificate_of(roster: Roster) -> tuple[str | None, float | None]:
    """The certificate's id, which is a hash, and its bound. One roster serves every request under its profile."""
    profile = roster.profile
    return profile.certificate_id, profile.certificate.max_error if profile.certificate else None
