"""Spans, list prices, `moot init` and `moot doctor`. The seats are scripted."""

import json
import subprocess
import sys

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from proxying import panel_file, respond
from stand_in import StandIn

import moot
from moot.cli import main
from moot.models.prices import list_price
from moot.tracing import CAPTURE_CONTENT

KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "GEMINI_API_KEY", "DEEPSEEK_API_KEY")
SECRET = "What is 17 * 23 in Initech's books?"


@pytest.fixture
def spans(monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr("opentelemetry.trace._TRACER_PROVIDER", provider)  # The public way cannot be undone.
    return exporter.get_finished_spans


def vote():
    with StandIn(respond) as server:
        seats = [{"model": name, "base_url": server.url} for name in ("alder", "down")]
        return moot.Panel([*seats, moot.Seat(id="own", function=lambda prompt: "391")]).vote_sync(SECRET)


def test_a_vote_its_seats_and_the_judge_have_spans_with_no_content(spans):
    result = vote()
    moot.judge(SECRET, "17 * 23 = 391")
    named = {span.name: span for span in spans()}
    whole = named["invoke_workflow vote"]
    assert {name for name, span in named.items() if span.parent and span.parent.span_id == whole.context.span_id} == {
        "chat alder",
        "chat down",
        "invoke_agent own",
    }
    assert whole.attributes["moot.decision"] == result.decision
    assert named["chat alder"].attributes["gen_ai.usage.input_tokens"] == 11
    assert (named["chat down"].attributes["error.type"], named["chat down"].status.is_ok) == ("failed", False)
    assert named["moot.judge"].attributes["gen_ai.evaluation.score.label"] in ("pass", "retry")
    assert not any("Initech" in span.to_json() or "391" in str(dict(span.attributes)) for span in spans())


def test_content_is_there_when_it_is_asked_for(spans, monkeypatch):
    monkeypatch.setenv(CAPTURE_CONTENT, "true")
    vote()
    [own] = [span for span in spans() if span.name == "invoke_agent own"]
    assert json.loads(own.attributes["gen_ai.output.messages"])[0]["parts"][0]["content"] == "391"


def test_with_no_sdk_opentelemetry_is_not_even_imported():
    program = "import sys, moot; moot.Panel([lambda p: '4']).vote_sync('2+2?'); print('opentelemetry' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_a_list_price_stands_in_for_a_missing_one_and_an_unknown_price_stays_unknown(monkeypatch):
    assert list_price("openai:gpt-4o-mini", None)(1_000_000, 1_000_000) == pytest.approx(0.75)
    assert [list_price("openai:invented-9", None), list_price("gpt-4o-mini", "http://127.0.0.1:1/v1")] == [None, None]
    monkeypatch.setenv("OPENAI_API_KEY", "invented-key")
    with StandIn("4") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        result = moot.Panel(["openai-chat:gpt-4o-mini"], budget={"cost": 1}).vote_sync("What is 2 + 2?")
    assert result.usage.cost == pytest.approx((11 * 0.15 + 7 * 0.6) / 1e6)


@pytest.mark.parametrize(
    ("keys", "vendors"),
    [
        (KEYS[:1], ["openai"] * 2),
        (KEYS[1:3], ["anthropic", "google", "anthropic"]),
        (KEYS, ["openai", "anthropic", "google", "deepseek"]),
    ],
)
def test_init_seats_the_providers_whose_keys_are_set(tmp_path, monkeypatch, keys, vendors):
    for name in KEYS:
        monkeypatch.setenv(name, "invented-key" * (name in keys))
    assert main(["init", str(tmp_path)]) == 0
    seats = moot.Panel.load(tmp_path / "panel.toml").seats
    assert [seat.model.partition(":")[0] for seat in seats] == vendors
    assert "invented-key" not in (tmp_path / "panel.toml").read_text()
    assert all(list_price(seat.model, None) for seat in seats)


def test_doctor_makes_one_call_a_seat_and_says_what_is_wrong(tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    path = tmp_path / "panel.toml"
    with StandIn(respond) as server:
        path.write_text(
            panel_file(server.url, "down", "birch", "alder", tables='samples = 3\n[[seat]]\nmodel = "openai:gpt-4o"')
        )
        assert (main(["doctor", str(path)]), len(server.requests)) == (1, 3)
        printed = capsys.readouterr().out
        path.write_text(panel_file(server.url, "alder", "birch"))
        assert main(["doctor", str(path), "--json"]) == 0
    assert all(
        part in printed
        for part in ("HTTP 401", "Check its key", "OPENAI_API_KEY", "ok    birch", "4 working votes", "alder#2")
    )
    assert printed.count("FAULT") == 2 and json.loads(capsys.readouterr().out)["independent_voices"] == 2
