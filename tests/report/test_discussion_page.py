"""The page of a deliberation or a discussion, in a browser. The posts are invented."""

import json

import pytest

import moot
from moot.cli import main
from moot.report.discussion_page import deliberation_page

QUESTION = "Which database should billing use?"
SIGNAL = "[CONSENSUS] Billing should use **Postgres**.\nConfidence: high\nBuilds on: #1, #999"
HOSTILE = [
    '<img src="x.png"><script>document.title = "ran"</script>',
    "[click](javascript:alert(1)) ![pixel](https://example.org/p.png)",
    '[quote](https://example.org/"onmouseover="alert(1))',
    "```html\n</pre><script>1</script> #1\n```",
]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "home"))


def opened(browser, html):
    page = browser.new_page()
    page.set_content(html)
    return page


def deliberation(*signals):
    def seat(signal):
        return lambda prompt: {"output": signal if prompt.frame > 4 else "Postgres", "cost": 0.01}

    return moot.deliberate({f"s{n}": seat(signal) for n, signal in enumerate(signals)}, QUESTION)


def test_markdown_is_rendered_and_nothing_in_it_runs_or_loads(browser):
    page = opened(browser, deliberation_page(deliberation(*["\n\n".join([*HOSTILE, SIGNAL])] * 2)))
    assert page.locator("img, script, [onmouseover], a[href^=javascript]").count() == 0
    assert HOSTILE[0] in page.locator("details[open]").inner_text()
    assert page.locator("details[open] strong").first.inner_text() == "Postgres"


def test_it_shows_outcome_risk_cost_and_each_frame_and_every_link_leads_somewhere(browser):
    page = opened(browser, deliberation_page(deliberation(SIGNAL, "[CONSENSUS] Billing should use MySQL.", SIGNAL)))
    assert "Not resolved" in page.locator(".outcome").inner_text() and "High" in page.locator(".risk").inner_text()
    assert "0.2500" in page.locator(".stats").inner_text()
    assert page.locator("h2").first.inner_text() == "Leading position"
    assert page.locator("tbody a.pill").all_inner_texts() == ["P1"] * 3 + ["P2"] * 3 + ["P1"] * 3
    targets = page.locator("a[href^='#']").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert "#post-1" in targets and all(page.locator(target).count() == 1 for target in set(targets))


def test_a_page_is_not_written_under_a_name_that_promises_something_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.json").write_text(json.dumps([{"agent": "ada", "body": SIGNAL}]))
    for name in ("-", "page.csv"):
        assert main(["converge", "posts.json", "--question", QUESTION, f"--html={name}"]) == 2
        assert not (tmp_path / name).exists()


def test_converge_writes_the_same_page(browser, tmp_path):
    posts = [{"agent": f"a{n}", "channel": f"c{n}", "body": SIGNAL} for n in range(5)]
    (path := tmp_path / "posts.json").write_text(json.dumps([{"agent": "<b>", "body": HOSTILE[0]}, *posts]))
    command = ["converge", str(path), "--question", QUESTION, "--html"]
    assert [main([*command, str(out)]) for out in (path, tmp_path / "page.html")] == [2, 0]
    page = opened(browser, (tmp_path / "page.html").read_text(encoding="utf-8"))
    assert (page.locator("h2").first.inner_text(), page.locator("tbody a.pill").count()) == ("Synthesis", 5)
    assert page.locator("img, script").count() == 0
