"""The console and `moot label`, in Chromium."""

import json
import secrets
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from serving import Server

import moot

HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 375, "height": 700})
    opened, complaints = context.new_page(), []
    opened.on("pageerror", complaints.append)
    opened.on("console", lambda message: "Content Security" in message.text and complaints.append(message.text))
    yield opened
    context.close()
    assert not complaints


def sign_in(page, server, key=None):
    page.goto(server.url)
    expect(page.get_by_label("Your key")).to_be_focused()
    page.keyboard.type(key or server.key)
    press(page, "Enter")


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def choose(page, answer):
    press(page, str(page.locator(".answer").all_inner_texts().index(answer) + 1))


def fits_the_screen(page):
    return page.locator("html").evaluate("html => html.scrollWidth <= innerWidth")


def ask(server, name, *outputs, task="", **settings):
    answers = [{"agent_id": f"agent-{at}", "output": each, "model": f"m{at}"} for at, each in enumerate(outputs)]
    return server.call("/v1/consensus", {"panel": name, "task": task, "answers": answers, **settings})


def test_signing_in_and_out_and_a_revoked_key(page, on_sqlite):
    sign_in(page, on_sqlite, "moot_wrong")
    expect(page.get_by_role("alert")).to_contain_text("not known")
    key = on_sqlite.keys.create()
    sign_in(page, on_sqlite, key)
    expect(page.get_by_role("heading", name="No panels yet")).to_be_visible()
    [session] = [cookie for cookie in page.context.cookies() if cookie["name"] == "moot"]
    assert session["httpOnly"] and session["sameSite"] == "Lax" and fits_the_screen(page)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("status")).to_have_text("You are signed out.")
    expect(page.get_by_role("button", name="Get a free key")).to_have_count(0)
    sign_in(page, on_sqlite, key)
    on_sqlite.keys.revoke(on_sqlite.keys.find(key).id)
    page.reload()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_trying_replies_shows_clusters_echoes_and_the_decision_as_text(page, on_sqlite):
    sign_in(page, on_sqlite)
    page.get_by_role("link", name="Try it").first.click()
    page.get_by_role("button", name="Count the opinions").click()
    expect(page.get_by_role("alert")).to_contain_text("at least two")
    page.get_by_role("button", name="Add a reply").click()
    page.get_by_label("What the agents were asked").fill("</textarea>How many?")
    for number, (model, reply) in enumerate([("oak", "7"), ("oak", "seven"), ("elm", "9"), ("", HOSTILE)], 1):
        page.get_by_label(f"Reply {number}", exact=True).fill(reply)
        page.get_by_label(f"Model of reply {number}").fill(model)
    page.get_by_role("button", name="Count the opinions").click()
    expect(page.locator("#result")).to_contain_text("reply 2: same model as reply 1")
    expect(page.locator("#result .large")).not_to_have_text("Accept")
    expect(page.get_by_label("What the agents were asked")).to_have_value("</textarea>How many?")
    assert page.title() == "Try it · moot" and fits_the_screen(page)


def test_a_queue_is_worked_through_by_keyboard(page, server):
    name = secrets.token_hex(4)
    ask(server, name, 1, 2)
    sign_in(page, server)
    page.get_by_role("link", name=name).click()
    page.get_by_label("Requests to check").fill("0")
    page.get_by_role("button", name="Turn the queue on").click()
    expect(page.get_by_role("status")).to_contain_text("queue is on")
    for task in ("First?", "Second?", HOSTILE):
        ask(server, name, 11, 12, task=task)
    server.call(f"/v1/panels/{name}/review", {"keep_days": 1, "check_share": 1})
    ask(server, name, 21, 21, 21, 22, task="Checked?")
    page.get_by_role("link", name="waiting").click()

    expect(page.locator("#task")).to_have_text("Checked?")
    assert "agent-" not in page.content() and "Leads" not in page.content() and fits_the_screen(page)
    choose(page, "21")
    press(page, "u")
    expect(page.locator("#task")).to_have_text("Checked?")
    choose(page, "22")
    expect(page.locator("#task")).to_have_text(HOSTILE)
    expect(page.locator(".choices")).to_contain_text("agent-0")
    press(page, "n")
    press(page, "s")
    choose(page, "12")
    page.get_by_role("link", name="Look again at the 1 skipped").click()
    expect(page.locator("#task")).to_have_text("Second?")
    choose(page, "12")
    expect(page.get_by_role("heading", name="Nothing is waiting")).to_be_visible()
    accuracy = {agent["agent_id"]: agent["accuracy"] for agent in server.call(f"/v1/panels/{name}")["agents"]}
    assert accuracy == {"agent-0": 0, "agent-1": 0.5, "agent-2": 0, "agent-3": 1}


def test_records_are_labelled_whole(page, on_sqlite):
    name = secrets.token_hex(4)
    on_sqlite.call(f"/v1/panels/{name}/review", {"keep_days": 1, "check_share": 1})
    for _ in range(2):
        ask(
            on_sqlite, name, {"a": 1, "b": 1, "c": 2}, {"a": 1, "b": 2, "c": 1}, {"a": 2, "b": 1, "c": 1}, by_field=True
        )
    sign_in(page, on_sqlite)
    page.goto(f"{on_sqlite.url}/console/panels/{name}/queue")
    press(page, "n")
    choose(page, json.dumps({"a": 1, "b": 1, "c": 1}, indent=2))
    assert {agent["accuracy"] for agent in on_sqlite.call(f"/v1/panels/{name}")["agents"]} == {0.3333}
    assert on_sqlite.call(f"/v1/panels/{name}/fit", {"max_error": 0.1})["unit"] == "fields"


def test_a_fit_is_shown_before_it_is_used_and_can_be_taken_back(page, on_sqlite):
    name = secrets.token_hex(4)

    def report(count, cluster):
        for _ in range(count):
            on_sqlite.call(
                "/v1/outcomes", {"request_id": ask(on_sqlite, name, 4, 4, 4)["request_id"], "cluster": cluster}
            )

    def fit(bound):
        page.get_by_label("may be wrong at most").fill(bound)
        page.get_by_role("button", name="Fit", exact=True).click()

    def is_certified():
        return "certified" in ask(on_sqlite, name, 4, 4, 4)["reason_codes"]

    report(60, 0)
    sign_in(page, on_sqlite)
    page.get_by_role("link", name=name).click()
    fit("ten")
    expect(page.get_by_role("alert")).to_contain_text("should be a number")
    fit("5 %")
    expect(page.locator("#draft")).to_contain_text("plan on at least")
    fit("10")
    expect(page.locator("#draft")).to_contain_text("It accepts 100% of requests")
    assert not is_certified() and fits_the_screen(page)
    page.get_by_role("button", name="Put it into use").click()
    expect(page.locator("#certificate")).to_contain_text("not yet checked")
    assert is_certified()
    page.get_by_role("button", name="Go back").click()
    expect(page.locator("#certificate")).to_contain_text("No certificate")
    page.get_by_role("button", name="Go back").click()
    expect(page.locator("#certificate")).to_contain_text("not yet checked")
    report(12, None)
    page.get_by_role("button", name="Go back").click()
    expect(page.get_by_role("alert")).to_contain_text("with no bound")
    expect(page.locator("#certificate")).to_contain_text("suspended, so nothing is accepted")
    assert not is_certified()


def test_a_key_sees_only_its_own_panels_and_a_form_needs_its_token(page, on_sqlite):
    name = secrets.token_hex(4)
    on_sqlite.call(f"/v1/panels/{name}/review", {"keep_days": 1})
    id = ask(on_sqlite, name, 1, 2, task="Private?")["request_id"]
    here, stranger = f"{on_sqlite.url}/console/panels/{name}", on_sqlite.keys.create()
    assert page.request.post(f"{on_sqlite.url}/console/sign-in", form={"key": stranger}).status == 403
    sign_in(page, on_sqlite, stranger)
    assert name not in page.content() and page.goto(here).status == 404
    on_sqlite.call(f"/v1/panels/{name}/review", {"keep_days": 1}, key=stranger)
    reply = page.goto(f"{here}/queue?item={id}")
    assert reply.status == 404 and "default-src 'none'" in reply.headers["content-security-policy"]
    assert page.request.post(f"{here}/review", form={"off": "", "check_percent": "5"}).status == 403
    assert page.request.get(f"{on_sqlite.url}/v1/panels").status == 401


def test_a_visitor_gets_a_few_limited_keys(page, tmp_path):
    with Server(f"sqlite:///{tmp_path}/moot.db", tmp_path / "log", "--signup") as server:
        for _ in range(3):
            page.goto(f"{server.url}/console/sign-in")
            page.get_by_role("button", name="Get a free key").click()
            key = server.keys.find(page.locator("#secret").inner_text())
            assert key.daily_limit == 100 and not key.may_ask("any")
        page.goto(f"{server.url}/console/sign-in")
        page.get_by_role("button", name="Get a free key").click()
        expect(page.get_by_role("alert")).to_contain_text("3 free keys a day")


@contextmanager
def labelling(source, output, *flags):
    command = [sys.executable, "-m", "moot", "label", source, "-o", output, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
    assert process.returncode == 0


def test_a_file_is_labelled_in_random_order_saved_at_once_and_carried_on(page, tmp_path):
    source, output = tmp_path / "panels.csv", tmp_path / "history.jsonl"
    source.write_text("task,ann,bo\n" + "".join(f"What is {n} + 0?,{n},{n + 1}\n" for n in range(14)))
    order = []

    def answer_rightly():
        order.append(page.locator("#task").inner_text().split()[2])
        choose(page, order[-1])

    with labelling(source, output, "--agents", "ann,bo") as address:
        assert page.goto(address[:-1]).status == 403
        page.goto(address)
        press(page, "n")
        press(page, "u")
        press(page, "s")
        for _ in range(4):
            answer_rightly()
        assert len(output.read_text().splitlines()) == 5
    with labelling(source, output, "--agents", "ann,bo") as address:
        page.goto(address)
        expect(page.locator("#progress")).to_contain_text("4 of 14 labelled")
        for _ in range(9):
            answer_rightly()
        page.get_by_role("link", name="Look again").click()
        answer_rightly()
    assert [json.loads(line)["task"].split()[2] for line in output.read_text().splitlines()] == sorted(order, key=int)
    assert sorted(map(int, order)) == list(range(14)) != list(map(int, order))
    assert [(agent.agent_id, agent.accuracy) for agent in moot.fit(output).agents] == [("ann", 1), ("bo", 0)]


def test_a_rating_that_no_judge_gave_is_typed(page, tmp_path):
    source, output = tmp_path / "panels.jsonl", tmp_path / "history.jsonl"
    source.write_text(json.dumps({"task": "Rate it from 1 to 5.", "scale": "ordinal", "answers": [2, 3]}))
    with labelling(source, output) as address:
        page.goto(address)
        for figure in ("lovely", "5"):
            page.keyboard.press("n")
            page.keyboard.type(figure)
            press(page, "Enter")
        expect(page.get_by_role("heading", name="Nothing is waiting")).to_be_visible()
    assert json.loads(output.read_text())["expected"] == "5"
