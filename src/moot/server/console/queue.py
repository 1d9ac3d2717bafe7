"""The page on which a person says which answer was right. A server's panel and a file are labelled on the same one."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, Protocol
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from moot.errors import InputError
from moot.server.console.web import page, text_in
from moot.server.refusals import RefusedError
from moot.types.review import Choice, ReviewItem

MOST_UNDONE = 30


class Progress(NamedTuple):
    title: str
    summary: str
    skipped: int
    back: str | None = None
    """The path of the page that the queue belongs to."""


class Queue(Protocol):
    async def progress(self) -> Progress: ...

    async def next_id(self, *, skipped: bool) -> str | None: ...

    async def item(self, id: str) -> ReviewItem | None: ...

    async def label(self, id: str, choice: Choice | None) -> None:
        """None says that no answer was right."""

    async def skip(self, id: str) -> None: ...

    async def undo(self, id: str) -> None: ...


def queue_route(path: str, queue_of: Callable[[Request], Awaitable[Queue]]) -> Route:
    async def handle(request: Request) -> Response:
        queue = await queue_of(request)
        return await (_answer(request, queue) if request.method == "POST" else _show(request, queue))

    return Route(path, handle, methods=["GET", "POST"])


async def _show(request: Request, queue: Queue, id: str | None = None, error: str = "") -> Response:
    skipped = "skipped" in request.query_params
    id = id or request.query_params.get("item") or await queue.next_id(skipped=skipped)
    item = await _waiting_item(queue, id) if id else None
    values = {"id": id, "item": item, "error": error, "can_undo": bool(_answered(request)), "among_skipped": skipped}
    return page(request, "queue", 400 if error else 200, progress=await queue.progress(), **values)


async def _answer(request: Request, queue: Queue) -> Response:
    form, answered = await request.form(), _answered(request)
    id, answer = text_in(form, "id"), text_in(form, "answer")
    query = {"skipped": "1"} if "skipped" in request.query_params else {}
    if answer == "undo":
        if answered:
            query["item"] = answered.pop()
            await queue.undo(query["item"])
    else:
        try:
            await _apply(queue, id, answer, text_in(form, "figure"))
        except InputError as error:
            return await _show(request, queue, id, error.cause)
        answered = [*(other for other in answered if other != id), id]
    request.session["answered"] = [request.url.path, *answered[-MOST_UNDONE:]]
    return RedirectResponse(f"{request.url.path}?{urlencode(query)}" if query else request.url.path, 303)


async def _apply(queue: Queue, id: str, answer: str, figure: str) -> None:
    item = await _waiting_item(queue, id)
    choices = {str(number): choice for number, choice in enumerate(item.choices, 1)}
    if answer == "skip":
        await queue.skip(id)
    elif answer in choices:
        await queue.label(id, choices[answer])
    elif answer != "none" or (item.takes_a_figure and not figure):
        raise InputError("Choose an answer, or type the right one.")
    else:
        await queue.label(id, Choice(answer=figure, expected=figure) if item.takes_a_figure else None)


async def _waiting_item(queue: Queue, id: str) -> ReviewItem:
    if (item := await queue.item(id)) is None:
        raise RefusedError(404, "That task is no longer in the queue.")
    return item


def _answered(request: Request) -> list[str]:
    """What this browser has answered in this queue, the latest last."""
    path, *ids = request.session.get("answered", [None])
    return ids if path == request.url.path else []
