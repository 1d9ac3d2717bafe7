"""Grouping invented concerns: by a map, by their words, and by the real embedding model."""

import json
import subprocess
import sys

import numpy as np
import pytest

import moot
from moot.auditing.concepts import find_concepts
from moot.models.embeddings import LocalEmbedder


@pytest.fixture(scope="module")
def embedder():
    return LocalEmbedder()


def rows_of(*concerns):
    return [{"task": "T", "agent": at, "choice": "a", "concerns": [text]} for at, text in enumerate(concerns)]


def groups(concerns, embedder=None, patterns=None):
    return sorted(find_concepts([concerns], patterns, embedder).members.values())


@pytest.mark.parametrize(
    ("pattern", "concern", "matches"),
    [
        ("pricey|budget", "Over BUDGET", True),
        (r"(?<word>\w+) \k<word>", "very very late", True),
        (r"^\d+$", "٣", False),
        (r"caf\b", "café", True),
        ("a[^]b", "a\nb", True),
        ("a[]", "a", False),
        ("^x{,2}$", "x{,2}", True),
        ("cost{e<=1}", "cast", False),
        (r"\A\u0062\/", "ab/", True),
        (r"[\d[]{2}", "1[", True),
        (r"^(?:a\.b|c\|d)$", "C|D", True),
        (r"^(?:a\.b|c\|d)$", "axb", False),
    ],
)
def test_patterns_are_read_as_javascript_reads_them(pattern, concern, matches):
    assert ("it" in find_concepts([[concern]], {"it": pattern}, None).members) == matches


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("(", "cannot be used"), ("(a|aa)+$", "time limit"), ("((a{999}){999}){999}", "limit of"), (["a"], "as text")],
)
def test_a_bad_pattern_is_named(pattern, message):
    with pytest.raises(moot.UsageError, match=f"concept 'it'.*{message}"):
        moot.audit(rows_of("a" * 80 + "!", "b"), concepts={"concepts": {"it": pattern}})


def test_a_match_inside_a_word_stands_but_is_pointed_out():
    result = moot.audit(rows_of("Hard to install", "Deals stall"), concepts={"stuck": "stall"})
    assert result.concepts == {"stuck": ("Deals stall", "Hard to install")}
    assert any("inside a word in 'Hard to install'" in note for note in result.notes)


def test_the_examples_map_is_used_on_nothing_else():
    assert "rent" in moot.audit().concepts
    assert "rent" not in moot.audit(rows_of("The rent is high", "Rent again"), match="rules").concepts


def test_unmatched_concerns_join_only_when_their_words_are_the_same():
    concerns = ["Users may not pay", "users might not pay.", "Users may not understand the form", "Users may pay"]
    assert groups(concerns, patterns={}) == [(*concerns[:2],), (concerns[2],), (concerns[3],)]


@pytest.mark.parametrize(
    ("one", "other", "together"),
    [
        ("Too pricey", "It costs too much", True),
        ("May ship late", "Delivery could be delayed", True),
        ("Too pricey", "May ship late", False),
        ("Users may not pay", "Users may not understand the form", False),
        ("The vendor may go bankrupt", "The vendor may raise prices", False),
        ("Security risk", "Legal risk", False),
        ("The price is too high", "The price is too low", False),
        ("Demand may rise", "Demand may fall", False),
        ("We overestimate demand", "We underestimate demand", False),
        ("Users will upgrade", "Users will not upgrade", False),
        ("It could cost 40 dollars", "It could cost 400 dollars", False),
    ],
)
def test_grouping_by_meaning(embedder, one, other, together):
    assert (len(groups([one, other], embedder)) == 1) == together


def test_near_misses_do_not_chain_and_order_changes_nothing():
    angles = {"alder": 0, "birch": 0.8, "cedar": 1.6}

    def on_a_circle(texts):
        return np.array([(np.cos(angles[text]), np.sin(angles[text])) for text in texts])

    assert len(groups(list(angles), on_a_circle)) == 2
    assert groups(list(angles), on_a_circle) == groups(list(angles)[::-1], on_a_circle)


def test_embeddings_are_unit_vectors_that_do_not_depend_on_their_neighbours(embedder):
    vectors = embedder(["Too pricey", "", "word " * 5000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert (embedder(["Too pricey"])[0] == vectors[0]).all()


@pytest.mark.parametrize("settings", [{}, {"match": "rules"}, {"concepts": {"cost": "pric|cost", "unused": "zzz"}}])
def test_a_saved_map_gives_the_same_figures(tmp_path, settings):
    rows = rows_of("Too pricey", "too pricey!", "It costs too much", "C++ (a|b) \\d $5 [x]", "İş\ngücü", "納期", "?")
    first = moot.audit(rows, **settings)
    moot.save_concepts(first, tmp_path / "map.json")
    again = moot.audit(rows, concepts=tmp_path / "map.json")
    assert (again.per_condition, again.per_task, again.concepts) == (
        first.per_condition,
        first.per_task,
        first.concepts,
    )


def test_only_grouping_by_meaning_needs_the_model(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    (tmp_path / "rows.json").write_text(json.dumps(rows_of("Too pricey", "Too late")))
    (tmp_path / "map.json").write_text('{"concepts": {}}')

    def run(*flags):
        command = [sys.executable, "-m", "moot", "audit", "rows.json", *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert run("--match", "rules").returncode == run("--concepts", "map.json").returncode == 0
    failed = run()
    assert failed.returncode == 2
    assert "use --concepts" in failed.stderr
