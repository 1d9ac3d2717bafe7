"""Say how to install an optional feature."""

import shlex
import sys
from importlib.util import find_spec

from moot.errors import ModelUnavailableError

_MODULES = {
    "cluster": ("distributed",),
    "report": ("jinja2", "matplotlib"),
    "server": (
        "alembic",
        "asgi_csrf",
        "cryptography",
        "fastapi",
        "fastapi_offline",
        "itsdangerous",
        "jinja2",
        "mcp",
        "prometheus_client",
        "psycopg",
        "python_multipart",
        "sqlalchemy",
        "uvicorn",
    ),
    "symbolic": ("math_verify",),
    "tables": ("pyarrow", "python_calamine", "xlsxwriter"),
}


def how_to_install(extra: str) -> str:
    """How to install an extra. The command names the running Python, whose pip adds only what the extra needs."""
    return (
        f"This needs the {extra} extra. Install it with: {shlex.quote(sys.executable)} -m pip install 'moot[{extra}]'"
    )


def require_extra(extra: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise ModelUnavailableError(how_to_install(extra))
