"""Who is at the console: signing in with a key, and getting a free one."""

import hmac
import ipaddress
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from moot.server.console.web import NotSignedInError, go_to, page, text_in
from moot.server.refusals import RefusedError
from moot.server.service import Service
from moot.server.turns import NO_KEY
from moot.store.keys import Key, today

FREE_CALLS = 100
SIGNUPS_AN_ADDRESS, SIGNUPS_IN_ALL = 3, 200
"""In a UTC day, over all replicas."""


class Door:
    def __init__(self, service: Service, secret: str, *, signup: bool) -> None:
        self._service, self._secret, self._signup = service, secret, signup
        self.routes = [
            Route("/sign-in", self._sign_in, methods=["GET", "POST"]),
            Route("/sign-out", self._sign_out, methods=["POST"]),
            *([Route("/sign-up", self._sign_up, methods=["POST"])] if signup else []),
        ]

    async def key_of(self, request: Request) -> Key:
        """The cookie holds the key's id, never the key. It is looked up each time, so a revoked one is out at once."""
        id = request.session.get("key")
        if id and (key := await self._service.storage.run(id, self._service.keys.with_id, id)):
            return key
        request.session.clear()
        raise NotSignedInError

    async def _sign_in(self, request: Request) -> Response:
        if request.method != "POST":
            return page(request, "sign_in", signup=self._signup, error="")
        secret = text_in(await request.form(), "key")
        if not (key := await self._service.storage.run(NO_KEY, self._service.keys.find, secret)):
            return page(request, "sign_in", 401, signup=self._signup, error="That key is not known, or was revoked.")
        _start_session(request, key)
        return go_to(request, "/")

    async def _sign_out(self, request: Request) -> Response:
        request.session.clear()
        return go_to(request, "/sign-in", "You are signed out.")

    async def _sign_up(self, request: Request) -> Response:
        network = hmac.digest(self._secret.encode(), _network_of(request).encode(), "sha256").hex()[:24]
        secret, key = await self._service.storage.run(NO_KEY, self._free_key, network)
        _start_session(request, key)
        return page(request, "new_key", secret=secret, calls=FREE_CALLS)

    def _free_key(self, network: str) -> tuple[str, Key]:
        """Sign-ups are counted as calls are, under ids that no key has."""
        keys = self._service.keys
        limits = ((network, SIGNUPS_AN_ADDRESS, "to your address"), ("all", SIGNUPS_IN_ALL, "in all"))
        for name, most, whom in limits:
            if keys.charge(Key(f"signup:{name}", "", most, revoked=False), today(), 1) >= most:
                raise RefusedError(429, f"This server gives {most} free keys a day {whom}. Try again after 00:00 UTC.")
        secret = keys.create("signed up", FREE_CALLS, panels=())
        key = keys.find(secret or "")
        assert secret and key
        return secret, key


def _start_session(request: Request, key: Key) -> None:
    request.session.clear()
    request.session["key"] = key.id


def _network_of(request: Request) -> str:
    """One IPv6 visitor has a whole /64 to choose from."""
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        address = ipaddress.IPv6Address(host)
        return str(address.ipv4_mapped or ipaddress.IPv6Network((address, 64), strict=False))
    return host
