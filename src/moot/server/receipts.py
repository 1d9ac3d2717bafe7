"""Signed receipts, which bind a request and its whole result."""

import base64
import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

SCHEMA_VERSION = 4
_SCREWTAPE_FIELDS = {"consensus": ("answers", "task"), "judge": ("agent_output", "criteria", "evidence", "task")}
_HEADLINE_FIELDS = {
    "consensus": ("false_consensus_risk", "agreement_score"),
    "judge": ("verdict", "score"),
    "settle": ("decision", ""),
    "converge": ("resolved", "score"),
}
"""The fields of each operation's result that a receipt gives as `verdict` and `score`."""


def _whole_if_possible(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() else number


_WHOLE_NUMBERS = json.JSONDecoder(parse_float=_whole_if_possible)


def canonical(value: object) -> bytes:
    """Compact, sorted UTF-8 JSON. 1.0 is written 1, so that a trip through JavaScript changes nothing."""
    plain = _WHOLE_NUMBERS.decode(json.dumps(value))
    return json.dumps(plain, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode(errors="surrogatepass")


def sha256(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Signer:
    def __init__(self, seeds: Sequence[bytes]) -> None:
        """The last seed signs. The others are still published, so that their receipts stay valid."""
        keys = [Ed25519PrivateKey.from_private_bytes(seed) for seed in seeds]
        public = [key.public_key().public_bytes_raw() for key in keys]
        self.jwks = {"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": _kid(x), "x": _encode(x)} for x in public]}
        self._key, self._kid = keys[-1], _kid(public[-1])

    def receipt(self, operation: str, request: Mapping[str, Any], response: Mapping[str, Any]) -> dict[str, Any]:
        whole = sha256(request)
        named = {name: request.get(name, []) for name in _SCREWTAPE_FIELDS.get(operation, request)}
        receipt = {
            "schema_version": SCHEMA_VERSION,
            "receipt_id": str(uuid.uuid4()),
            "issued_at": timestamp(datetime.now(UTC)),
            "endpoint": f"/v1/{operation}",
            "request_sha256": whole if named.keys() == request.keys() else sha256(named),
            "body_sha256": whole,
            "result_sha256": sha256(response),
            **_headline(operation, response),
            "payment": {"type": "free-key"},
            "alg": "Ed25519",
            "kid": self._kid,
        }
        return receipt | {"signature": _encode(self._key.sign(canonical(receipt)))}


@lru_cache(maxsize=4)
def signer_of(seeds: tuple[bytes, ...]) -> Signer:
    return Signer(seeds)


def is_valid(document: Any, jwks: Mapping[str, Any], request: Any = None) -> bool:
    """`document` is a bare receipt, or a whole response, whose result is then checked too."""
    try:
        receipt = dict(document.get("receipt", document))
        signature = receipt.pop("signature")
        [key] = [key for key in jwks["keys"] if key["kid"] == receipt["kid"]]
        Ed25519PublicKey.from_public_bytes(_decode(key["x"])).verify(_decode(signature), canonical(receipt))
        result = {name: value for name, value in document.items() if name != "receipt"}
        return bool(
            signature == _encode(_decode(signature))
            and ("receipt" not in document or receipt["result_sha256"] == sha256(result))
            and (request is None or receipt["body_sha256"] == sha256(request))
        )
    except (InvalidSignature, AttributeError, LookupError, TypeError, ValueError, RecursionError):
        return False


def _headline(operation: str, response: Mapping[str, Any]) -> dict[str, Any]:
    verdict, score = _HEADLINE_FIELDS.get(operation, ("", ""))
    headline = {"verdict": response.get(verdict), "score": response.get(score)}
    headline |= {name: response.get(name) for name in ("verification", "engine")}
    if operation == "judge":
        statuses = [claim["status"] for claim in response["claims"]]
        counts = {status: statuses.count(status) for status in ("supported", "contradicted", "unsupported")}
        headline["claims"] = {"total": len(statuses), **counts}
    return headline


def _kid(public: bytes) -> str:
    return f"ed25519-{hashlib.sha256(public).hexdigest()[:16]}"


def _encode(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def _decode(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")
