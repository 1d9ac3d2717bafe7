"""The page of points, opened in a real browser. Every review here is invented."""

import json

import pytest
from panels import named

import moot
from moot.report.marking import mark_reply

MARKUP = '</mark></title><img src="x.png"><script>document.title = "ran"</script>{{ 7 * 7 }} https://example.com'
LIMIT = "The search query has no limit."


def finding(description):
    return {"findings": [{"file": "db.py", "line": 7, "severity": "high", "description": description}]}


def point(standing, quote, side="support"):
    sides = {"support": [], side: [{"agent_id": "a", "quote": quote}]}
    return moot.Point.parse({"text": quote, "standing": standing, "voices": 1, "confidence": 0.5} | sides)


@pytest.fixture
def show(browser, tmp_path):
    with browser.new_context(offline=True) as context:

        def open_page(results, panels):
            path, tab, requests = tmp_path / "points.html", context.new_page(), []
            path.write_text(moot.to_html(results, panels), encoding="utf-8")
            tab.on("request", lambda request: requests.append(request.url))
            tab.goto(path.as_uri())
            assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
            assert tab.locator("script, img, a:not([href^='#point-'])").count() == 0
            return tab

        yield open_page


def test_each_replys_words_are_marked_and_lead_to_their_point(show):
    answers = named(ann=f"Thanks!\n\n- {LIMIT}\n- Nit: The docs omit the flag.", bo=f"- {LIMIT}", cy="")
    page = show(moot.score("Review it.", answers, kind="findings", match="rules"), {"answers": answers})
    assert page.locator("mark.agreed").all_inner_texts() == [LIMIT, LIMIT]
    assert page.locator("mark.lone").all_inner_texts() == ["Nit: The docs omit the flag."]
    assert page.locator("td.stance").all_inner_texts() == list("✓✓?✓·?")
    colours = page.eval_on_selector_all("mark", "marks => marks.map(each => getComputedStyle(each).backgroundColor)")
    assert len(set(colours)) == 2
    page.click("mark.lone + sup a")
    assert "The docs omit the flag." in page.inner_text("tr:target")
    assert "No vote: the reply is empty" in page.inner_text("main")


def test_markup_stays_text_and_the_page_fits_a_phone(show):
    answers = [{"agent_id": MARKUP, "output": finding(f"{MARKUP} {'x' * 300}")}]
    panels = [{"id": MARKUP, "task": MARKUP, "answers": answers}, {"id": "bad"}]
    page = show(moot.score(panels, kind="findings", match="rules"), panels)
    assert page.inner_text("h1") == "2 panels, 1 could not be scored"
    assert page.inner_text("mark").startswith(MARKUP)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_result_with_no_points_shows_its_replies(show):
    answers = ["approve", "It leaks.\nVerdict: block"]
    page = show(moot.score("Merge it?", answers, require="approve", veto="block", match="rules"), answers)
    assert (page.inner_text("h1"), page.locator(".reply").all_inner_texts()) == ("The gate did not pass", answers)


@pytest.mark.parametrize(
    ("output", "points", "marked"),
    [
        ("Some say it is safe. No: it is safe.", [point("lone", "it is safe.")], ["Some say it is safe. No: ", "lone"]),
        ("It is not safe.", [point("disputed", "It is not safe.", "against")], ["disputed"]),
        ("a b c", [point("agreed", "a b"), point("disputed", "b c")], ["agreed", "disputed", "disputed"]),
        (json.dumps({"said": 'A "b"\nc'}), [point("lone", 'A "b"\nc')], ["said: ", "lone"]),
    ],
)
def test_the_right_words_are_marked(output, points, marked):
    reply = mark_reply(output, "a", points)
    assert ([piece.standing or piece.text for piece in reply.pieces], reply.unplaced) == (marked, [])


def test_words_that_are_not_found_are_kept():
    assert [mark.quote for mark in mark_reply("One.", "a", [point("lone", "Two.")]).unplaced] == ["Two."]


def test_another_panels_replies_are_refused():
    with pytest.raises(moot.UsageError, match="not those of the result"):
        moot.to_html(moot.score("How many?", ["4", "4"]), ["4"])
