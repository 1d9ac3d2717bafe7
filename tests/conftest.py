import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(autouse=True)
def no_configured_chat_model(monkeypatch):
    """A developer's own setting must not send test data anywhere."""
    for name in [name for name in os.environ if name.startswith("MOOT_LLM")]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def no_provider_keys(monkeypatch):
    """`moot init` seats the providers whose keys are set, and no test may spend a developer's money."""
    for name in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI", "DEEPSEEK"):
        monkeypatch.delenv(f"{name}_API_KEY", raising=False)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH; install it with apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
