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
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from starlette.exceptions import HTTPException
from starlette.routing import Route

from moot.server.guard import DOCS_ASSETS, KEY_PATHS, OPENAI_PATHS, Guard, json_response, refusal_response
from moot.server.live import LiveVotes
from moot.server.mcp_http import McpEndpoint
from moot.server.offered import OfferedPanels
from moot.server.openapi import DESCRIPTION, describe
from moot.server.proxy import add_proxy
from moot.server.receipts import signer_of
from moot.server.refusals import RefusedError
from moot.server.requests import PANEL_NAME, REQUEST_ID, REQUESTS
from moot.server.screwtape import NOT_OFFERED
from moot.server.service import Service
from moot.version import __version__


def create_app(service: Service, origins: Sequence[str] = (), offered: OfferedPanels | None = None) -> FastAPI:
    """`origins` are those of the web pages, beyond this machine's, that may call `/mcp`."""
    registry = CollectorRegistry()
    live = LiveVotes(service, offered or OfferedPanels(), registry)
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
    _add_stored(app, service)

    @app.get("/v1/health")
    async def health() -> dict[str, Any]:
        """Gives 503 while the database is down."""
        await service.storage.check()
        return {"status": "ok", "version": app.version, "llm_configured": service.operations.llm_configured}

    @app.get("/metrics", include_in_schema=False)
    async def metrics(request: Request) -> Response:
        if request.scope["moot_key"].panels is not None:
            raise RefusedError(403, "the metrics are of every panel, and this key is limited to some")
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


def _add_stored(app: FastAPI, service: Service) -> None:
    async def own(action: Callable[[str, str], Any], request: Request, request_id: str) -> Any:
        key_id, is_id = request.scope["moot_key"].id, re.fullmatch(REQUEST_ID, request_id)
        if found := is_id and await service.storage.run(key_id, action, key_id, request_id):
            return found
        raise RefusedError(404, "no such request is retained under this key")

    @app.get("/v1/requests/{request_id}")
    async def read_retained(request: Request, request_id: str) -> Response:
        """A request that was sent with `retain`, and its response."""
        return json_response(await own(service.retention.read, request, request_id))

    @app.delete("/v1/requests/{request_id}")
    async def delete_retained(request: Request, request_id: str) -> dict[str, bool]:
        return {"deleted": await own(service.retention.delete, request, request_id)}

    @app.post("/v1/outcomes")
    async def outcome(request: Request) -> dict[str, bool]:
        """Say which cluster of an earlier result was right. Its request must have named a `panel`."""
        await service.add_outcome(request.scope["moot_key"], await request.body())
        return {"recorded": True}

    @app.post("/v1/panels/{name}/fit")
    async def fit(request: Request, name: str) -> Response:
        """Learn a profile from the earlier requests that named this `panel`. Later ones use it."""
        if not re.fullmatch(PANEL_NAME, name):
            raise RefusedError(400, "name: should be up to 100 letters, digits, dots, hyphens or underscores")
        return json_response(await service.fit(request.scope["moot_key"], name, await request.body()))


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
