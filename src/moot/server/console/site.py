"""The console of `moot serve`."""

from itertools import zip_longest

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from moot.errors import MootError
from moot.server.bodies import decode, encode
from moot.server.console.panel_queue import PanelQueue
from moot.server.console.queue import Queue, queue_route
from moot.server.console.signing_in import Door
from moot.server.console.traffic_chart import chart_of
from moot.server.console.web import go_to, number_in, page, site, text_in
from moot.server.examples import TO_TRY
from moot.server.guard import CONSOLE
from moot.server.oversight import Oversight, checked_name
from moot.server.profiles import is_suspended, parsed, with_suspension
from moot.server.refusals import RefusedError, as_refusal
from moot.server.requests import ReviewSettings
from moot.types.consensus import Consensus
from moot.types.profile import Profile

FEWEST_BOXES = 3


def console(oversight: Oversight, *, signup: bool) -> ASGIApp:
    secret = oversight.service.secret_for("console")
    door = Door(oversight.service, secret, signup=signup)
    pages = _Pages(oversight, door)
    routes = [
        *door.routes,
        Route("/", pages.panels),
        Route("/try", pages.try_out, methods=["GET", "POST"]),
        Route("/panels/{name}", pages.panel),
        Route("/panels/{name}/review", pages.set_review, methods=["POST"]),
        Route("/panels/{name}/fit", pages.fit, methods=["POST"]),
        Route("/panels/{name}/use", pages.use, methods=["POST"]),
        queue_route("/panels/{name}/queue", pages.queue),
    ]
    return site(routes, secret, "moot", open_forms=[f"{CONSOLE}/sign-in", f"{CONSOLE}/sign-up", f"{CONSOLE}/sign-out"])


class _Pages:
    def __init__(self, oversight: Oversight, door: Door) -> None:
        self._oversight, self._service, self._door = oversight, oversight.service, door

    async def panels(self, request: Request) -> Response:
        return page(request, "panels", panels=await self._oversight.panels(await self._door.key_of(request)))

    async def try_out(self, request: Request) -> Response:
        key, form = await self._door.key_of(request), await request.form()
        action = text_in(form, "action")
        models, replies = (map(str, form.getlist(name)) for name in ("model", "reply"))
        task, rows = text_in(form, "task"), list(zip_longest(models, replies, fillvalue=""))
        if action == "example":
            task, rows = TO_TRY
        result, error, status = None, "", 200
        if action in ("score", "example"):
            answers = [
                {"agent_id": f"reply {number}", "output": reply.replace("\r\n", "\n"), "model": model.strip() or None}
                for number, (model, reply) in enumerate(rows, 1)
                if reply.strip()
            ]
            try:
                if len(answers) < 2:
                    raise RefusedError(400, "Paste at least two replies.")
                answer = await self._service.call(key, "consensus", encode({"task": task, "answers": answers}))
                result = Consensus.model_validate(decode(answer.response))
            except MootError as refused:
                error, status = str(refused), as_refusal(refused).status
        empty_boxes = max(FEWEST_BOXES - len(rows), 1 if action == "add" else 0)
        boxes = rows + [("", "")] * empty_boxes
        return page(request, "try", status, task=task, boxes=boxes, result=result, error=error, added=action == "add")

    async def panel(self, request: Request, error: MootError | None = None) -> Response:
        key, name, service = await self._door.key_of(request), request.path_params["name"], self._service
        standing = await self._oversight.standing(key, name)
        status = await self._oversight.status(key, standing)
        draft, previous = await service.stored(key, service.states.spares, name)
        return page(
            request,
            "panel",
            as_refusal(error).status if error else 200,
            panel=status,
            chart=chart_of(status.traffic),
            profile=standing.profile,
            draft=with_suspension(parsed(draft), standing.state.suspended) if draft else None,
            has_previous=bool(previous),
            can_go_back=previous is not None and not _would_lift_a_suspension(standing.profile, previous),
            error=str(error or ""),
        )

    async def set_review(self, request: Request) -> Response:
        key, name, form = await self._door.key_of(request), request.path_params["name"], await request.form()
        try:
            percent = number_in(form, "check_percent", "The share to check", 0, 100)
            days = None if "off" in form else number_in(form, "keep_days", "The number of days", 1, 365)
            if percent is None or not ("off" in form or (days and days.is_integer())):
                raise RefusedError(400, "Give a whole number of days, and the share to check.")
        except RefusedError as error:
            return await self.panel(request, error)
        settings = ReviewSettings(keep_days=days and int(days), check_share=percent / 100)
        await self._oversight.set_review(key, name, settings)
        notice = "The queue is on, for requests from now on." if days else "The queue is off, and its text is deleted."
        return go_to(request, f"/panels/{name}", notice)

    async def fit(self, request: Request) -> Response:
        key, name = await self._door.key_of(request), checked_name(request.path_params["name"])
        try:
            percent = number_in(await request.form(), "max_error_percent", "The error bound", 0.01, 99)
            await self._service.fit(key, name, encode({"max_error": percent and percent / 100}), as_draft=True)
        except MootError as error:
            return await self.panel(request, error)
        return go_to(request, f"/panels/{name}#profile")

    async def use(self, request: Request) -> Response:
        key, name, service = await self._door.key_of(request), checked_name(request.path_params["name"]), self._service
        which = text_in(await request.form(), "which")
        spares = await service.stored(key, service.states.spares, name)
        if (profile := spares._asdict().get(which)) is None:
            return await self.panel(request, RefusedError(404, "That profile is no longer there."))
        in_use = (await self._oversight.standing(key, name)).profile
        if which == "previous" and _would_lift_a_suspension(in_use, profile):
            refusal = RefusedError(400, "Going back would accept answers again, with no bound. Fit a new profile.")
            return await self.panel(request, refusal)
        await service.stored(key, service.states.use, name, profile)
        notice = "The new profile is in use." if which == "draft" else "The panel is as it was before the last change."
        return go_to(request, f"/panels/{name}", notice)

    async def queue(self, request: Request) -> Queue:
        key, name = await self._door.key_of(request), checked_name(request.path_params["name"])
        if not (await self._service.stored(key, self._service.states.state, name)).keep_days:
            raise RefusedError(404, "This key has no queue of that name. Turn it on, on the panel's page.")
        return PanelQueue(self._service, key, name)


def _would_lift_a_suspension(in_use: Profile | None, previous: str) -> bool:
    """An earlier certificate is suspended along with the one in use. Without any, nothing would hold accepts back."""
    return is_suspended(in_use) and not (previous and parsed(previous).certificate)
