"""The audit's page, opened in a real browser. Every history and answer here is invented."""

import sys

import pytest
from simulation import simulate

import moot
from moot.auditing.history import HistoryAuditor
from moot.engine.grouping import Matching
from moot.errors import ModelUnavailableError
from moot.report.audit_page import audit_page
from moot.report.text import label
from moot.types.choice_audit import ChoiceAudit

SKILLS = {"alder": 0.8, "birch": 0.7, "cedar": 0.6}
MARKUP = '</svg></title><img src="x.png"><script>document.title = "ran"</script>{{ 7 * 7 }}'
AWKWARD_NAMES = {  # As given, and as shown.
    "</text><b>x</b>": "</text><b>x</b>",
    r"$\frac{a$ &amp;": r"$\frac{a$ &amp;",
    "_审稿人 قاضي": "_审稿人 قاضي",
    "a\x1b[1m\u202eb": r"a\x1b[1m\u202eb",
}


def history_audit(panels, **changes):
    auditor = HistoryAuditor(Matching("rules"))
    for panel in panels:
        auditor.add(moot.RecordedPanel.parse(panel | changes))
    return auditor.audit()


def choice_audit(names, *, text="cost", known=True):
    def condition(name):
        figures = {"choiceAgreement": 0.8, "concernOverlap": 0.5} if known else {}
        unknown = {"choiceAgreement": None, "concernOverlap": None}
        intervals = {key: (value - 0.1, value + 0.1) for key, value in figures.items()}
        return (unknown | figures) | {
            "name": name,
            "agents": 2 if known else 1,
            "chanceAgreement": 0.25 if known else None,
            "meanUnionSize": 4,
            "marginalConcernsByPosition": (3, 1) if known else (4,),
            "intervals": (unknown | intervals)
            | {"meanUnionSize": None, "marginalConcernsByPosition": ((2, 4), None) if known else (None,)},
        }

    return ChoiceAudit.parse(
        {
            "finding": f"They all raise {text}.",
            "notes": [text],
            "run": text,
            "perCondition": {name: condition(name) for name in names},
            "perTask": {text: {"counts": {text: 2}, "agreement": None, "union": 4, "mostShared": [text]}},
            "overall": {"choiceAgreement": None, "randomReference": None, "answers": 2},
            "concepts": {text: [text]},
        }
    )


@pytest.fixture
def tab(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens an audit's page, and checks that it asks for nothing but itself and that the browser has no complaint."""

    def open_page(audit):
        path = tmp_path / "audit.html"
        path.write_text(audit_page(audit), encoding="utf-8")
        requests, complaints = [], []
        tab.on("request", lambda request: requests.append(request.url))
        tab.on("console", lambda message: complaints.append(message.text))
        tab.goto(path.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        assert complaints == []
        assert tab.locator("script, img").count() == 0
        return tab

    return open_page


def drawn_charts(page):
    """The texts in each chart, by its title."""
    charts = {}
    for section in page.locator("section:has(svg)").all():
        box = section.locator("svg > g").bounding_box()
        assert box["width"] > 300 and box["height"] > 80
        charts[section.locator("h2").inner_text()] = section.locator("svg text").all_text_contents()
    return charts


def test_a_labelled_history_opens_with_its_finding_and_has_every_chart(show):
    audit = history_audit(simulate(SKILLS, 300, echoes={"copy": "cedar"}, wrong_answers=1))
    page = show(audit)
    charts = drawn_charts(page)
    assert page.inner_text("h1") == audit.finding
    assert list(charts) == [
        "Who echoes whom",
        "Accuracy against panel size",
        "What each further agent adds",
        "Error against share accepted",
    ]
    names = [agent.agent_id for agent in audit.agents]
    assert [text for text in charts["Who echoes whom"] if text in names] == names * 2
    assert f"Recommended: {len(audit.recommended)}" in charts["Accuracy against panel size"]
    accuracy = {agent.agent_id: agent.accuracy.value for agent in audit.agents}
    assert page.locator("#agents td:first-child").all_inner_texts() == sorted(names, key=lambda name: -accuracy[name])
    assert page.locator("#mistakes tbody tr").count() == len(audit.unanimous_mistakes) > 0


def test_agreement_is_not_called_accuracy(show):
    page = show(history_audit(simulate(SKILLS, 100, labels=False)))
    assert "Agreement against panel size" in drawn_charts(page)
    text = page.inner_text("body").lower()
    assert text.count("accuracy") == text.count("not accuracy") > 0
    assert "unanimous" not in text and "share accepted" not in text


def test_ratings_show_alpha_and_harshness(show):
    panels = [
        {"task": "Rate it", "answers": [{"agent_id": f"judge-{n}", "output": 1 + row % 3 + n} for n in range(3)]}
        for row in range(60)
    ]
    audit = history_audit(panels, scale="ordinal", options=["1", "2", "3", "4", "5"])
    page = show(audit)
    assert f"{audit.alpha:.2f}" in page.inner_text(".stats")
    assert "+1.50" in page.inner_text("#agents tr:has-text('judge-0')")


@pytest.mark.parametrize("agents", [20, 80])
def test_a_large_panel_fits_a_narrow_window(show, agents):
    page = show(history_audit(simulate({f"agent-{n}": 0.6 for n in range(agents)}, 40, absence=0.1)))
    page.set_viewport_size({"width": 400, "height": 800})
    assert "Who echoes whom" in drawn_charts(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 400


@pytest.mark.filterwarnings("error::UserWarning")
def test_text_in_a_history_stays_text(show):
    page = show(history_audit(simulate(dict.fromkeys(AWKWARD_NAMES, 0.6), 200, wrong_answers=1), task=MARKUP))
    shown = set(AWKWARD_NAMES.values())
    assert shown <= set(drawn_charts(page)["Who echoes whom"])
    assert shown == set(page.locator("#agents td:first-child").all_inner_texts())
    assert MARKUP in page.inner_text("#mistakes")


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("known", [True, False])
def test_text_in_choices_stays_text(show, known):
    page = show(choice_audit(AWKWARD_NAMES, text=MARKUP, known=known))
    charts = drawn_charts(page)
    assert list(charts) == ["The conditions side by side", "What each further agent adds"]
    assert all(set(AWKWARD_NAMES.values()) <= set(texts) for texts in charts.values())
    assert ("chance" in charts["The conditions side by side"]) == known
    assert MARKUP in page.title()
    assert page.inner_text("#tasks").count(MARKUP) == 3
    assert page.text_content("#concepts").count(MARKUP) == 2


def test_the_page_forbids_loading_even_the_file_beside_it(show, tmp_path):
    (tmp_path / "beside.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>')
    refused = show(choice_audit(["copies"])).evaluate(
        """() => new Promise(done => {
            document.addEventListener("securitypolicyviolation", event => done(event.effectiveDirective));
            Object.assign(new Image(), {onload: () => done("nothing"), src: "beside.svg"});
        })"""
    )
    assert refused == "img-src"


def test_the_same_audit_gives_the_same_page():
    audit = history_audit(simulate(SKILLS, 60))
    assert audit_page(audit) == audit_page(audit)


def test_long_names_keep_both_ends_in_a_chart():
    assert label("provider/a-very-long-model-name-run-12", 17) == "provider…run-12"
    assert label("审" * 30 + "甲", 9) == "审审…审甲"


@pytest.mark.parametrize("package", ["jinja2", "matplotlib"])
def test_a_missing_package_names_the_extra(monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ModelUnavailableError, match=r"pip install 'moot\[report\]'"):
        audit_page(choice_audit(["copies"]))
