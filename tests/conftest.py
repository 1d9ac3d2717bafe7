import os

import pytest


@pytest.fixture(autouse=True)
def no_configured_chat_model(monkeypatch):
    """A developer's own setting must not send test data anywhere."""
    for name in [name for name in os.environ if name.startswith("MOOT_LLM")]:
        monkeypatch.delenv(name)
