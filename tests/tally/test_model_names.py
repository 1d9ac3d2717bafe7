from itertools import combinations

import pytest

import moot
from moot.tally.model_names import is_same_release, model_names, with_prefix_of

SPELLINGS = [
    """claude-sonnet-4-5-20250929 us.anthropic.claude-sonnet-4-5-20250929-v1:0 anthropic/claude-sonnet-4.5
    bedrock/eu.anthropic.claude-sonnet-4-5-20250929-v1:0 vertex_ai/claude-sonnet-4-5@20250929 claude-4.5-sonnet
    openrouter:anthropic/claude-sonnet-4.5:thinking databricks-claude-sonnet-4-5 claude-sonnet-4-5-20250929-v1:0
    arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-sonnet-4-5-20250929-v1:0""",
    "claude-sonnet-4-0 claude-sonnet-4-20250514",
    "claude-3-5-sonnet-v2@20241022 claude-3-5-sonnet-latest anthropic.claude-3-5-sonnet-20241022-v2:0",
    """deepseek/deepseek-r1 deepseek/deepseek-r1:free deepseek/deepseek-r1:nitro deepseek-ai/DeepSeek-R1-0528
    us.deepseek.r1-v1:0 deepseek-r1:latest""",
    "deepseek-v3 accounts/fireworks/models/deepseek-v3",
    """gemma-3-4b-it gemma-3-4b-it:2 ollama:gemma3:4b gemma3:4b-it-q4_K_M google/gemma-3-4b@q8_0
    hf.co/unsloth/gemma-3-4b-it-GGUF:Q4_K_M /models/gemma-3-4b-it.Q4_0.gguf""",
    "gemma3:27b",
    """llama3.1:8b groq:llama-3.1-8b-instant meta-llama/Meta-Llama-3.1-8B-Instruct-Turbo
    meta.llama3-1-8b-instruct-v1:0 accounts/fireworks/models/llama-v3p1-8b-instruct @cf/meta/llama-3.1-8b-instruct""",
    "gpt-4o openai:gpt-4o-2024-08-06 azure/eu/gpt-4o ft:gpt-4o-2024-08-06:acme::x1 gateway/openai:gpt-4o",
    "gpt-4o-mini",
    "gpt-4.1",
    "gpt-3.5-turbo-0125 azure:gpt-35-turbo",
    "gpt-oss:120b-cloud openai/gpt-oss-120b:cerebras openai.gpt-oss-120b-1:0",
    "o3 openai:o3-2025-04-16",
    "models/gemini-2.5-flash google:gemini-2.5-flash-preview-05-20 gemini-2.5-flash-001",
    "gemini-2.5-flash-lite",
    "mistral:7b mistralai/Mistral-7B-Instruct-v0.3",
    "mistral:mistral-large-latest mistral-large-2411",
    "acme/oak-1 acme:Oak-1 acme/oak-1:free",
    "acme/oak-2",
    "agent-001",
    "agent-002",
]


@pytest.mark.parametrize("spellings", SPELLINGS)
def test_one_model_has_one_name(spellings):
    assert len({model_names(spelling).name for spelling in spellings.split()}) == 1


def test_different_models_have_different_names():
    assert len({model_names(spellings.split()[0]).name for spellings in SPELLINGS}) == len(SPELLINGS)


@pytest.mark.parametrize(
    "models",
    [
        "o3 gpt-5 azure/o4-mini chatgpt-4o-latest openai:invented",
        "gemma3:4b gemini-2.5-pro",
        "mixtral:8x7b codestral-latest mistralai/invented",
        "deepseek-r1-distill-llama-70b llama3.3:70b",
        "acme/oak acme/pine groq:acme/elm",
    ],
)
def test_a_vendors_models_are_related(models):
    assert all(model_names(one).vendors & model_names(other).vendors for one, other in combinations(models.split(), 2))


@pytest.mark.parametrize("route", ["", "us.", "groq:", "ollama:", "azure/", "bedrock/", "openrouter:"])
def test_a_route_is_no_vendor(route):
    models = [route + name for name in ("llama-3.3-70b", "qwen3-32b", "gpt-5", "acme/m1", "zeta/m2", "oak", "pine")]
    assert not any(model_names(one).vendors & model_names(other).vendors for one, other in combinations(models, 2))


@pytest.mark.parametrize("name", ["/", ":", "@", "a:", "-latest", "7", "模型", "groq:", "x." * 500])
def test_an_odd_name_still_names_something(name):
    assert model_names(name).name


def test_one_model_through_three_gateways_is_not_accepted():
    def result(reply):
        return moot.score("How many?", [{"output": reply, "model": name} for name in SPELLINGS[0].split()[:3]])

    assert (result("12").independent_voices, result("12").decision) == (round(3**0.5, 4), "verify")
    assert result("I make it 12 in all.").independent_voices == 1


@pytest.mark.parametrize(
    ("asked", "answered", "model"),
    [
        ("openai:o3", "o3-2025-04-16", "openai:o3-2025-04-16"),
        ("acme/oak", "oak-7", "acme/oak-7"),
        ("acme/oak", "acme/oak", "acme/oak"),
        ("openrouter:acme/auto", "zeta/pine", "openrouter:zeta/pine"),
        ("mistral:7b", "mistral:7b", "mistral:7b"),
    ],
)
def test_the_prefix_that_was_asked_for_is_kept(asked, answered, model):
    assert with_prefix_of(asked, answered) == model
    assert is_same_release(model, answered)
    assert not is_same_release(model, f"{answered}-0613")
