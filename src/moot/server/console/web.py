"""What every page shares: cookies, the CSRF check, the content policy, forms and errors."""

import re
from collections.abc import Sequence
from typing import Any

from asgi_csrf import asgi_csrf
from starlette.applications import Starlette
from starlette.datastructures import FormData, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moot.errors import MootError
from moot.report.page import render
from moot.server.refusals import RefusedError, as_refusal

SESSION_SECONDS = 12 * 3_600
MOST_FORM_BYTES = 2 * 1_048_576
_POLICY = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class NotSignedInError(Exception):
    pass


def site(routes: Sequence[BaseRoute], secret: str, cookie: str, *, open_forms: Sequence[str] = ()) -> ASGIApp:
    """`open_forms` are the paths that take a form from a visitor who has no cookie yet."""
    assets = Mount("/assets", StaticFiles(packages=[("moot.server.console", "assets")]))
    handlers: dict[Any, Any] = {MootError: _refused, HTTPException: _refused, NotSignedInError: _to_sign_in}
    pages = Starlette(routes=[*routes, assets], exception_handlers=handlers)

    def with_cookies(*, secure: bool) -> ASGIApp:
        checked = asgi_csrf(
            pages,
            cookie_name=f"{cookie}_csrf",
            signing_secret=secret,
            always_protect=set(open_forms),
            cookie_secure=secure,
            send_csrf_failed=_stale_form,
        )
        return SessionMiddleware(checked, secret, cookie, SESSION_SECONDS, https_only=secure)

    plain, secure = with_cookies(secure=False), with_cookies(secure=True)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_POLICY)
            await send(message)

        request = Request(scope)
        if refusal := _unfit_form(request):
            return await _error_page(request, refusal)(scope, receive, with_policy)
        return await (secure if scope["scheme"] == "https" else plain)(scope, receive, with_policy)

    return guarded


def page(request: Request, template: str, status: int = 200, **values: object) -> Response:
    scope = request.scope
    # A form that is refused early has passed neither the session's middleware nor the CSRF check.
    session, token = scope.get("session", {}), scope["csrftoken"]() if "csrftoken" in scope else ""
    shared = {"root": scope.get("root_path", ""), "csrf": token, "signed_in": "key" in session}
    return HTMLResponse(
        render(f"console/{template}.html", **shared, notice=session.pop("notice", ""), **values), status
    )


def go_to(request: Request, path: str, notice: str = "") -> Response:
    if notice:
        request.session["notice"] = notice
    return RedirectResponse(request.scope.get("root_path", "") + path, 303)


def text_in(form: FormData, name: str) -> str:
    return str(form.get(name, "")).strip()


def number_in(form: FormData, name: str, label: str, least: float, most: float) -> float | None:
    """None for an empty field. A percent sign and a decimal comma are allowed."""
    if not (text := text_in(form, name).removesuffix("%").strip().replace(",", ".")):
        return None
    if not (re.fullmatch(r"\d*\.?\d+", text) and least <= float(text) <= most):
        raise RefusedError(400, f"{label} should be a number from {least:g} to {most:g}.")
    return float(text)


def _unfit_form(request: Request) -> RefusedError | None:
    """Forms are parsed on the event loop, before anyone is signed in, so they must be small and of the plain kind."""
    if request.method != "POST":
        return None
    if not request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        return RefusedError(400, "This address takes a form from one of its pages.")
    if int(request.headers.get("content-length", MOST_FORM_BYTES + 1)) > MOST_FORM_BYTES:
        return RefusedError(413, f"A form may hold {MOST_FORM_BYTES:,} bytes. Send larger panels to the API.")
    return None


def _error_page(request: Request, refusal: RefusedError) -> Response:
    return page(request, "error", refusal.status, message=str(refusal), code=refusal.status)


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _error_page(request, RefusedError(error.status_code, error.detail))
    return _error_page(request, as_refusal(error))


async def _to_sign_in(request: Request, _: Exception) -> Response:
    return go_to(request, "/sign-in")


async def _stale_form(scope: Scope, send: Send, _: object) -> None:
    request = Request(scope)
    refusal = RefusedError(403, "That form has expired, or came from another site. Load the page again.")
    await _error_page(request, refusal)(scope, request.receive, send)
