"""Tell one model under any gateway's spelling, and who made it.

Where a name leaves it open, two models are taken to be related: that costs some confidence, while the opposite
mistake accepts one opinion as several.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from moot.text.words import word_set

_ROUTES = word_set(
    "accounts aws azure azure_ai azure-ai azure_openai azure-openai baseten bedrock bedrock_converse cerebras "
    "cloudflare @cf @hf converse databricks deepinfra fireworks fireworks_ai ft gateway github google-cloud "
    "google-vertex groq hf hf.co hosted_vllm huggingface invoke library litellm litellm_proxy lm_studio lmstudio "
    "model models nebius novita nvidia_nim ollama ollama_chat openrouter ovhcloud replicate sambanova together "
    "together_ai togetherai vercel vertex vertex_ai vertexai vllm watsonx "
    "bartowski lmstudio-community mlx-community thebloke unsloth"
)
"""Those who serve or repack other people's models."""
_REGION = re.compile(r"global|apac|(?:us|eu|ap|au|ca|jp|sa|uk)(?:-gov)?(?:-[a-z]+-\d)?")
_FAMILIES = {
    "openai": "gpt chatgpt codex davinci",
    "anthropic": "claude opus sonnet haiku",
    "google": "gemini gemma codegemma medgemma palm",
    "meta": "llama codellama",
    "mistral": "mistral mixtral ministral codestral devstral magistral pixtral",
    "alibaba": "qwen qwq qvq",
    "deepseek": "deepseek",
    "xai": "grok",
    "microsoft": "phi",
    "amazon": "nova titan",
    "cohere": "command aya",
    "moonshot": "kimi",
    "zhipu": "glm chatglm",
    "nvidia": "nemotron",
    "ibm": "granite",
    "ai21": "jamba",
    "minimax": "minimax",
}
_MAKER_OF = {family: maker for maker, families in _FAMILIES.items() for family in families.split()}
_OTHER_SPELLINGS = {
    "openai-chat": "openai",
    "openai-responses": "openai",
    "google-gla": "google",
    "meta-llama": "meta",
    "mistralai": "mistral",
    "deepseek-ai": "deepseek",
    "x-ai": "xai",
    "moonshotai": "moonshot",
    "z-ai": "zhipu",
    "zai": "zhipu",
    "zai-org": "zhipu",
}
_O_SERIES = re.compile(r"o\d(?!\w)")
_SIZE = r"(?:\d+x|e)?\d+(?:\.\d+)?b(?![a-z\d])"
_PACKING = r"i?q\d\w*|(?:b?f|fp|mxfp|nvfp|int)\d+|\d+-?bit|w\da\d+|awq|gptq|gguf|mlx|bnb|qat"
_TAG = re.compile(
    rf"\d.*|v\d[\d.]*|{_SIZE}.*|(?:latest|instruct|chat|text|mini|medium|cloud|{_PACKING})(?:-.*)?"
    r"|free|nitro|floor|online|thinking|extended|exacto|beta"
)
_TAG_THAT_NAMES = re.compile(rf"{_SIZE}|(?:mini|small|medium|large|scout|maverick)\b")
_ANY_SUFFIX = re.compile(rf"[-_.](?:latest|instruct|it|20\d\d-?\d\d-?\d\d|[01]\d[0-3]\d|{_PACKING})$")
# In an unknown name, these could be all that tells two models apart.
_FAMILY_SUFFIX = re.compile(r"-(?:preview|exp|beta|maas|hf|00\d|2\d[01]\d|[01]\d-[0-3]\d|[01]\d-20\d\d)$")


class ModelName(NamedTuple):
    name: str
    """Equal for every spelling of one model. It is for comparing, not for showing."""
    vendors: frozenset[str]
    """Two models that share one of these are related."""


@lru_cache(maxsize=4096)
def model_names(model: str) -> ModelName:
    """A model's own name, and the names that tell its vendor: its prefix, its first word, and its family's maker."""
    spelling = model.casefold().strip()
    prefixes, name = _split(spelling)
    owners = [prefix for prefix in prefixes if prefix not in _ROUTES and not _REGION.fullmatch(prefix)]
    words = re.findall(r"[^\W\d_]+", name)
    vendors = {_MAKER_OF[word] for word in words if word in _MAKER_OF}
    if _O_SERIES.match(name):
        vendors.add("openai")
    own_name = _canonical(name, is_known=bool(vendors)) or spelling
    if owners:
        owner = _OTHER_SPELLINGS.get(owners[-1], owners[-1])
        vendors.add(_MAKER_OF.get(owner, owner))
    # After a vendor's prefix, a letter or two, or the word "model", says nothing more.
    has_stem = words and (not owners or (len(words[0]) > 2 and words[0] not in ("model", "models")))
    vendors.add(words[0] if has_stem else own_name)
    return ModelName(own_name, frozenset(vendors))


def has_a_known_maker(model: str) -> bool:
    return not model_names(model).vendors.isdisjoint(_FAMILIES)


def with_prefix_of(asked: str, answered: str) -> str:
    """The model that a server says answered, with the prefix that it was asked for by. Servers leave that out."""
    prefixes, _ = _split(asked.casefold())
    kept, _ = _split(answered.casefold())
    missing = [prefix for prefix in prefixes if prefix not in kept]
    if kept:  # It names its own vendor, and lacks at most the provider.
        missing = [prefix for prefix in missing if asked.casefold().startswith(f"{prefix}:")]
    if not missing:
        return answered
    first, *others = missing
    separator = ":" if asked.casefold().startswith(f"{first}:") else "/"
    return first + separator + "/".join([*others, answered])


def is_same_release(one: str, other: str) -> bool:
    """Whether two names differ at most by a prefix that one lacks. Another snapshot is another release."""
    shorter, longer = sorted((one.casefold(), other.casefold()), key=len)
    return longer == shorter or longer.endswith((f":{shorter}", f"/{shorter}"))


def _split(spelling: str) -> tuple[list[str], str]:
    """The prefixes, and the name with those of its tags that tell models apart, such as a size."""
    *folders, last = re.sub(r"\barn:[^/]*/", "", spelling).rstrip("/").split("/")
    prefixes = [prefix for folder in folders for prefix in folder.split(":") if prefix]
    name, *tags = last.split(":")
    while tags and _is_prefix(name, tags[0], in_folder=bool(folders)):
        prefixes.append(name)
        name, *tags = tags
    # Bedrock writes region.vendor.name-v1, and leaves the vendor out of some names.
    dotted = re.match(r"((?:(?:[a-z-]+|ai21)\.)+)(?!gguf$)([a-z].*)", name)
    if dotted:
        prefixes += dotted[1].rstrip(".").split(".")
        name = dotted[2]
        if tags or prefixes[-1] in _FAMILIES:
            name = re.sub(r"(?<=\w)-v\d$", "", name)
        if prefixes[-1] in _MAKER_OF and re.match(r"[a-z]\d", name):
            name = f"{prefixes[-1]}-{name}"
    elif tags and tags[0].isdecimal():
        name = re.sub(r"(?<=\d{8})-v\d$", "", name)
    return prefixes, "-".join([name.partition("@")[0] or name, *filter(_TAG_THAT_NAMES.match, tags)])


def _is_prefix(before: str, after: str, *, in_folder: bool) -> bool:
    """In "openai:gpt-4o" the colon ends a prefix; in "mistral:7b" and "acme/oak:free" it opens a tag."""
    is_only_a_maker = before in _FAMILIES and before not in _MAKER_OF
    if before in _ROUTES or before in _OTHER_SPELLINGS or is_only_a_maker:
        return True
    if _TAG.fullmatch(after) or not re.fullmatch(r"[a-z_-]+|ai21", before):
        return False
    return not in_folder or before in _FAMILIES


def _canonical(name: str, *, is_known: bool) -> str:
    """Words, then numbers, so that neither punctuation nor the place of a version matters."""
    if is_known:
        name = _as_its_maker_spells_it(name)
    while suffix := _ANY_SUFFIX.search(name) or (_FAMILY_SUFFIX.search(name) if is_known else None):
        name = name[: suffix.start()]
    words = re.findall(r"[^\W\d_]+", name)
    numbers = re.findall(r"\d+", name)
    if is_known and numbers[1:2] == ["0"]:
        del numbers[1]  # Version 4.0 is version 4.
    return "-".join([*words, *numbers])


def _as_its_maker_spells_it(name: str) -> str:
    first, _, rest = name.partition("-")
    family = re.match("[a-z]*", rest)
    if first in _ROUTES or (first in _FAMILIES and family and _MAKER_OF.get(family[0]) == first):
        name = rest or name
    name = re.sub(r"(?<=\d)p(?=\d)", ".", name)  # Fireworks: llama-v3p1.
    name = name.replace("gpt-35", "gpt-3.5")  # Azure.
    name = re.sub(r"(?<=sonnet)-v\d$", "", name)  # Vertex.
    name = re.sub(r"(?<![a-z])v(?=\d)", "", name)
    # What follows a size is a host's or a tuner's label: instruct, versatile, turbo, fp8.
    size = re.search(_SIZE, name)
    return name[: size.end()] if size else name
