"""The queue of `moot label`: a file's panels in random order, on a page that only this machine's user can open."""

import asyncio
import secrets
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from moot.api.scoring import Scorer
from moot.engine.review_items import review_item
from moot.engine.watching import observed_in
from moot.errors import UsageError
from moot.files.label_file import LabelFile, by_name
from moot.server.console.queue import Progress, Queue, queue_route
from moot.server.console.web import go_to, site
from moot.server.refusals import RefusedError
from moot.types.consensus import Cluster
from moot.types.panel import RecordedPanel
from moot.types.review import Choice, ReviewItem


def has_a_label(panel: RecordedPanel) -> bool:
    return panel.expected not in (None, "") or any(answer.correct is not None for answer in panel.answers)


class FileQueue:
    def __init__(self, panels: Sequence[RecordedPanel], output: Path, scorer: Scorer) -> None:
        named = by_name(panels)
        self._panels, self._output, self._scorer = dict(sorted(named.items())), LabelFile(output, list(named)), scorer
        self._items: dict[str, ReviewItem] = {}
        self._skipped = [id for id, panel in self._output.panels.items() if not has_a_label(panel)]

    @property
    def summary(self) -> str:
        done = len(self._output.panels) - len(self._skipped)
        return f"{done:,} of {len(self._panels):,} labelled, and saved in {self._output.path.name}"

    @property
    def skipped(self) -> int:
        return len(self._skipped)

    async def progress(self) -> Progress:
        return Progress("Label a file", self.summary, self.skipped)

    async def next_id(self, *, skipped: bool) -> str | None:
        """A panel that came with a label is copied when its turn comes, so that the output stays a random sample."""
        if skipped:
            return next(iter(self._skipped), None)
        waiting = [id for id in self._panels if id not in self._output.panels]
        labelled = list(takewhile(lambda id: has_a_label(self._panels[id]), waiting))
        if labelled:
            self._save({id: self._panels[id] for id in labelled})
        return next(iter(waiting[len(labelled) :]), None)

    async def item(self, id: str) -> ReviewItem | None:
        if id in self._panels and id not in self._items:
            self._items.setdefault(id, await asyncio.to_thread(self._laid_out, self._panels[id]))
        return self._items.get(id)

    async def label(self, id: str, choice: Choice | None) -> None:
        panel = self._panels[id]
        if choice and choice.expected is not None:
            panel = panel.model_copy(update={"expected": choice.expected})
            await asyncio.to_thread(observed_in, panel, self._scorer.engine.matching)  # It refuses a misread figure.
        else:
            right = choice.agent_ids if choice else ()
            marked = (answer.model_copy(update={"correct": answer.agent_id in right}) for answer in panel.answers)
            panel = panel.with_answers(marked)
        self._save({id: panel})
        self._unskip(id)

    async def skip(self, id: str) -> None:
        self._save({id: self._panels[id]})
        self._unskip(id)
        self._skipped.append(id)

    async def undo(self, id: str) -> None:
        self._output.remove(id)
        self._unskip(id)

    def _save(self, panels: dict[str, RecordedPanel]) -> None:
        marked = {id: each.model_copy(update={"sampled": each.sampled is not False}) for id, each in panels.items()}
        try:
            self._output.put(marked)
        except OSError as error:
            raise UsageError(f"That label is not saved: cannot write {self._output.path}: {error.strerror}") from None

    def _unskip(self, id: str) -> None:
        self._skipped = [other for other in self._skipped if other != id]

    def _laid_out(self, panel: RecordedPanel) -> ReviewItem:
        """Figures and records are labelled by their value, and other answers by a mark on each reply."""
        result = self._scorer.score(panel)
        takes_a_figure = observed_in(panel, self._scorer.engine.matching)[0].unit == "ratings"

        def label_of(cluster: Cluster | None) -> object:
            value = cluster.value if cluster else result.value
            return value if takes_a_figure or (result.fields and isinstance(value, dict)) else None

        item = review_item(panel, result, label_of, is_check=True)
        return item.model_copy(update={"takes_a_figure": takes_a_figure})


def labelling_site(queue: Queue, token: str, port: int) -> ASGIApp:
    """Other users of the machine can reach its ports too, so a browser is let in only by the `token` in its address."""

    async def enter(request: Request) -> Response:
        if secrets.compare_digest(request.path_params["token"].encode(), token.encode()):
            request.session["entered"] = True
        return go_to(request, "/")

    async def queue_of(request: Request) -> Queue:
        if not request.session.get("entered"):
            raise RefusedError(403, "Open the whole address that `moot label` printed.")
        return queue

    routes = [queue_route("/", queue_of), Route("/open/{token}", enter)]
    # Browsers share cookies among a host's ports.
    pages = site(routes, secrets.token_hex(32), f"moot_label_{port}")
    return TrustedHostMiddleware(pages, ["127.0.0.1", "localhost"])
