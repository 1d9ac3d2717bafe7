"""The queue of a panel that the server keeps."""

import re
from dataclasses import dataclass

from moot.profile.masking import NOT_GIVEN
from moot.report.text import counted
from moot.server.console.queue import Progress
from moot.server.requests import REQUEST_ID
from moot.server.service import Service
from moot.store.keys import Key
from moot.store.panels import Outcome
from moot.types.masked_panel import ReportedOutcome
from moot.types.review import Choice, ReviewItem


@dataclass(frozen=True)
class PanelQueue:
    service: Service
    key: Key
    name: str

    async def progress(self) -> Progress:
        waiting = await self.service.stored(self.key, self.service.reviews.waiting, self.name)
        summary = f"{counted(waiting.checks, 'random check')} and {counted(waiting.escalations, 'escalation')} waiting"
        return Progress(self.name, summary, waiting.skipped, f"/panels/{self.name}")

    async def next_id(self, *, skipped: bool) -> str | None:
        return await self.service.stored(self.key, self.service.reviews.next_id, self.name, skipped)

    async def item(self, id: str) -> ReviewItem | None:
        if not re.fullmatch(REQUEST_ID, id):
            return None
        stored = await self.service.stored(self.key, self.service.reviews.item, self.name, id)
        return ReviewItem.model_validate_json(stored) if stored else None

    async def label(self, id: str, choice: Choice | None) -> None:
        expected = ReportedOutcome(expected=choice.expected if choice else NOT_GIVEN).model_dump_json()
        await self._store(id, Outcome(expected, wrong=not (choice and choice.is_winner)), reviewed=True)

    async def skip(self, id: str) -> None:
        await self._store(id, None, reviewed=True)

    async def undo(self, id: str) -> None:
        await self._store(id, None, reviewed=False)

    async def _store(self, id: str, outcome: Outcome | None, *, reviewed: bool) -> None:
        await self.service.stored(self.key, self.service.outcomes.add, id, outcome, reviewed)
