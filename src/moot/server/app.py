"""The HTTP routes."""

import asyncio
import gc
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, closing
from functools import cache, partial
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse
from starlette.routing import Route

from moot.server.bodies import MAX_INLINE_BYTES, decode, encode
from moot.server.console.site import console
from moot.server.guard import CONSOLE, DOCS_ASSETS, KEY_PATHS, OPENAI_PATHS, Guard, json_response, refusal_response
from moot.server.live import LiveVotes
from moot.server.mcp_http import McpEndpoint
from moot.server.offered import OfferedPanels
from moot.server.openapi import DESCRIPTION, describe
from moot.server.oversight import Oversight, checked_name
from moot.server.proxy import add_proxy
from moot.server.receipts import signer_of
from moot.server.refusals import RefusedError
from moot.server.requests import REQUEST_ID, REQUESTS, ReviewSettings
from moot.server.screwtape import NOT_OFFERED
from moot.server.service import Service
from moot.version import __version__


def create_app(
    service: Service, origins: Sequence[str] = (), offered: OfferedPanels | None = None, *, signup: bool = False
) -> FastAPI:
    """`origins` are those of the web pages, beyond this machine's, that may call `/mcp`."""
    registry = CollectorRegistry()
    oversight = Oversight(service, offered or OfferedPanels())
    live = LiveVotes(service, oversight.offered, registry)
    suspended = Gauge("moot_certificates_suspended", "Those in use that are suspended.", ("panel",), registry=registry)
    mcp = McpEndpoint(service, live, origins)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        purging = asyncio.create_task(service.purge_forever())
        gc.freeze()  # Walking every imported module in a full collection would stall requests for tens of ms.
        with closing(service.operations):
            await service.operations.start()
            async with mcp.sessions.run():
                yield
        purging.cancel()

    app = FastAPIOffline(
        title="moot",
        description=DESCRIPTION,
        version=__version__,
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
        static_url=DOCS_ASSETS,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.add_middleware(Guard, service=service, registry=registry, screen=mcp.check_origin, live=live.turns)
    app.add_exception_handler(HTTPException, _no_such_route)
    app.openapi = cache(partial(describe, app))  # type: ignore[method-assign]
    for name in REQUESTS:
        app.post(f"/v1/{name}", name=name)(_operation(service, name))
    app.router.routes.append(Route(mcp.path, mcp, methods=["POST"]))
    add_proxy(app, live)
    _add_receipts(app, service)
    _add_retained(app, service)
    _add_panels(app, oversight)
    app.mount(CONSOLE, console(oversight, signup=signup))
    app.router.routes.extend(Route(path, RedirectResponse(f"{CONSOLE}/", 303)) for path in ("/", CONSOLE))

    @app.get("/v1/health")
    async def health() -> dict[str, Any]:
        """Gives 503 while the database is down."""
        await service.storage.check()
        return {"status": "ok", "version": app.version, "llm_configured": service.operations.llm_configured}

    @app.get("/metrics", include_in_schema=False)
    async def metrics(request: Request) -> Response:
        if request.scope["moot_key"].panels is not None:
            raise RefusedError(403, "the metrics are of every panel, and this key is limited to some")
        counts = await oversight.suspended(request.scope["moot_key"])
        suspended.clear()
        for panel, count in counts.items():
            suspended.labels(panel).set(count)
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    app.openapi()  # It is slow to make, so no request should be the first to ask.
    return app


def _operation(service: Service, name: str) -> Callable[[Request], Awaitable[Response]]:
    async def handle(request: Request) -> Response:
        return json_response((await service.call(request.scope["moot_key"], name, await request.body())).response)

    return handle


def _add_receipts(app: FastAPI, service: Service) -> None:
    @app.post("/v1/receipts/verify")
    async def verify(request: Request) -> dict[str, bool]:
        """Takes a bare receipt, or a whole response: paste one that this server gave."""
        return {"valid": await service.verify(await request.body())}

    async def signing_keys() -> dict[str, Any]:
        return signer_of(await service.signing_seeds(fresh=True)).jwks

    for path in KEY_PATHS:
        app.get(path, include_in_schema=path == KEY_PATHS[0])(signing_keys)


def _add_retained(app: FastAPI, service: Service) -> None:
    async def on_retained(action: Callable[[str, str], Any], request: Request, request_id: str) -> Any:
        key = request.scope["moot_key"]
        if re.fullmatch(REQUEST_ID, request_id) and (found := await service.stored(key, action, request_id)):
            return found
        raise RefusedError(404, "no such request is retained under this key")

    @app.get("/v1/requests/{request_id}")
    async def read_retained(request: Request, request_id: str) -> Response:
        """A request that was sent with `retain`, and its response."""
        return json_response(await on_retained(service.retention.read, request, request_id))

    @app.delete("/v1/requests/{request_id}")
    async def delete_retained(request: Request, request_id: str) -> dict[str, bool]:
        return {"deleted": await on_retained(service.retention.delete, request, request_id)}


def _add_panels(app: FastAPI, oversight: Oversight) -> None:
    service = oversight.service

    @app.post("/v1/outcomes")
    async def outcome(request: Request) -> dict[str, bool]:
        """Say which cluster of an earlier result was right. Its request must have named a `panel`."""
        await service.add_outcome(request.scope["moot_key"], await request.body())
        return {"recorded": True}

    @app.post("/v1/panels/{name}/fit")
    async def fit(request: Request, name: str) -> Response:
        """Learn a profile from the earlier requests that named this `panel`. Later ones use it."""
        return json_response(await service.fit(request.scope["moot_key"], checked_name(name), await request.body()))

    @app.get("/v1/panels")
    async def panels(request: Request) -> Response:
        """The panels that this key has named, or may ask."""
        summaries = await oversight.panels(request.scope["moot_key"])
        return json_response(encode({"panels": [each.model_dump(mode="json") for each in summaries]}))

    @app.get("/v1/panels/{name}")
    async def status(request: Request, name: str) -> Response:
        """A panel's traffic, its agents' records, any shift in their habits, and the state of its certificate."""
        key = request.scope["moot_key"]
        found = await oversight.status(key, await oversight.standing(key, name))
        return json_response(found.model_dump_json())

    @app.post("/v1/panels/{name}/review")
    async def review(request: Request, name: str) -> Response:
        """Turn the panel's queue on or off, and set the share of its requests that is drawn for checking."""
        body = await request.body()
        if len(body) > MAX_INLINE_BYTES:
            raise RefusedError(413, f"these settings may take {MAX_INLINE_BYTES:,} bytes")
        settings = ReviewSettings.parse(decode(body))
        await oversight.set_review(request.scope["moot_key"], name, settings)
        return json_response(settings.model_dump_json())


async def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    path = request.url.path
    if asked := next((part for part in path.split("/") if part in NOT_OFFERED), None):
        return refusal_response(RefusedError(400, f"{NOT_OFFERED[asked]} is not offered by moot"), path)
    if path.startswith(OPENAI_PATHS) and error.status_code == 404:
        return refusal_response(RefusedError(400, "that route is not offered; use /v1/chat/completions"), path)
    response = refusal_response(
        RefusedError(error.status_code, f"{error.detail}; /openapi.json lists the routes"), path
    )
    response.headers.update(error.headers or {})
    return response
