"""What a key's owner sees and sets of its panels, over the API or in the console."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from typing import NamedTuple

from moot.server.offered import OfferedPanels
from moot.server.profiles import is_suspended
from moot.server.refusals import RefusedError
from moot.server.requests import PANEL_NAME, ReviewSettings
from moot.server.service import Service
from moot.store.keys import DAY, Key
from moot.store.panel_states import PanelState
from moot.types.base import Frozen
from moot.types.profile import Profile
from moot.types.watch import Watch

OTHERS = "(of other keys)"


class Traffic(Frozen):
    """One UTC day's requests. Those that 0.1.0 stored count as neither accepted nor escalated."""

    day: date
    requests: int
    accepted: int
    escalated: int
    labelled: int
    seats: int
    calls_saved: int


class PanelSummary(Frozen):
    name: str
    requests: int
    has_profile: bool
    max_error: float | None
    """The bound, where the profile in use has earned one."""
    is_suspended: bool
    waiting: int | None
    """The length of the queue. None while it is off."""


class PanelStatus(Watch):
    name: str
    traffic: tuple[Traffic, ...]
    review: ReviewSettings
    waiting: dict[str, int]


class Standing(NamedTuple):
    name: str
    state: PanelState
    profile: Profile | None
    """The profile in use, if the key may see it."""


@dataclass(frozen=True)
class Oversight:
    service: Service
    offered: OfferedPanels

    async def panels(self, key: Key) -> list[PanelSummary]:
        service, summaries = self.service, []
        offered = dict.fromkeys(filter(key.may_ask, self.offered.names), 0)
        requests_to = offered | await service.stored(key, service.panels.request_counts)
        states = await service.stored(key, service.states.all_states)
        waiting = await service.stored(key, service.reviews.queue_lengths)
        for name, requests in sorted(requests_to.items()):
            state = states.get(name, PanelState())
            profile = self._visible_profile(key, name, state)
            certificate = profile.certificate if profile and profile.certificate_id else None
            summary = PanelSummary(
                name=name,
                requests=requests,
                has_profile=profile is not None,
                max_error=certificate.max_error if certificate else None,
                is_suspended=bool(certificate and certificate.suspended),
                waiting=waiting.get(name, 0) if state.keep_days else None,
            )
            summaries.append(summary)
        return summaries

    async def standing(self, key: Key, name: str) -> Standing:
        state = await self.service.stored(key, self.service.states.state, checked_name(name))
        return Standing(name, state, self._visible_profile(key, name, state))

    def _visible_profile(self, key: Key, name: str, state: PanelState) -> Profile | None:
        """A key is not shown the profile in the file of a panel that it may not ask."""
        return self.offered.profile(name, state) if state.profile or key.may_ask(name) else None

    async def status(self, key: Key, standing: Standing) -> PanelStatus:
        service = self.service
        name, state, profile = standing
        days = await service.stored(key, service.panels.traffic, name)
        if not (days or state.keep_days or (name in self.offered.names and key.may_ask(name))):
            raise RefusedError(404, "no request under this key has named that panel")
        return PanelStatus(
            **dict(await service.watch(key, name, profile)),
            name=name,
            traffic=tuple(Traffic(**each._asdict() | {"day": _date_of(each.day)}) for each in days),
            review=ReviewSettings(keep_days=state.keep_days, check_share=state.check_share),
            waiting=(await service.stored(key, service.reviews.waiting, name))._asdict(),
        )

    async def set_review(self, key: Key, name: str, settings: ReviewSettings) -> None:
        service = self.service
        await service.stored(key, partial(service.states.change, **settings.model_dump()), checked_name(name))
        await service.stored(key, service.reviews.keep_at_most, name, settings.keep_days or 0)

    async def suspended(self, key: Key) -> Counter[str]:
        """How many certificates in use are suspended, by panel. The names that other keys chose are not given."""
        service, counts = self.service, Counter[str]()
        for key_id, name in await service.storage.run(key.id, service.states.ever_suspended):
            profile = self.offered.profile(name, await service.storage.run(key.id, service.states.state, key_id, name))
            counts[name if key_id == key.id or name in self.offered.names else OTHERS] += is_suspended(profile)
        return counts


def checked_name(name: str) -> str:
    if not re.fullmatch(PANEL_NAME, name):
        raise RefusedError(400, "name: should be up to 100 letters, digits, dots, hyphens or underscores")
    return name


def _date_of(day: int) -> date:
    return datetime.fromtimestamp(day * DAY, UTC).date()
