"""Finding an entailment model's files, in a folder or on Hugging Face, and opening them."""

import sys
from http import HTTPStatus
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from moot.errors import ModelUnavailableError

if TYPE_CHECKING:
    from moot.models.pair_classifier import PairClassifier

_ONNX_FILES = ("model.onnx", "onnx/model.onnx")


def require_runtime() -> None:
    """onnxruntime is not built for every system, so the modules that use it are imported only after this."""
    try:
        import_module("onnxruntime")
    except ImportError as error:
        raise ModelUnavailableError(
            f"A local model is needed, and onnxruntime, which runs it, cannot be imported ({error}). "
            "Install it with pip install onnxruntime. Where pip finds no build, as on Alpine, use another system or "
            "Python, such as the python:3.13-slim image; or score, fit and audit without a model, with --match rules."
        ) from error


def load_classifier(source: str | Path | None) -> "PairClassifier":
    require_runtime()
    from moot.models import deberta

    name = str(source or deberta.REPOSITORY)
    try:
        classifier = _load(source)
        classifier.classify([("", "")])  # A model with other inputs or outputs fails here, where it can be explained.
    except Exception as error:  # The runtime, the tokenizer and the hub client share no narrower class.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise ModelUnavailableError(
            f"The entailment model {name} is needed and cannot be loaded ({type(error).__name__}: {cause}). "
            "Connect to the internet once, so that moot can download it; or download config.json, tokenizer.json and "
            f"{deberta.WEIGHTS} from https://huggingface.co/{deberta.REPOSITORY}/tree/{deberta.REVISION} elsewhere "
            "and name their folder with --entailment-model DIR or MOOT_ENTAILMENT_MODEL; "
            "or go without a model, with --match rules."
        ) from error
    return classifier


def _load(source: str | Path | None) -> "PairClassifier":
    from moot.models import deberta
    from moot.models.pair_classifier import PairClassifier, cpu_session, session_options

    if not source or source == deberta.REPOSITORY:
        config, tokenizer, weights = (
            from_hub(deberta.REPOSITORY, name, revision=deberta.REVISION)
            for name in ("config.json", "tokenizer.json", deberta.WEIGHTS)
        )
        return PairClassifier(deberta.open_session(weights), tokenizer, config)
    folder = Path(source).expanduser()
    if folder.is_dir():
        config, tokenizer = _from_folder(folder, "config.json"), _from_folder(folder, "tokenizer.json")
        model = _from_folder(folder, *_ONNX_FILES, deberta.WEIGHTS)
    elif isinstance(source, str) and source.count("/") == 1 and source[0].isalnum() and not folder.parent.exists():
        config, model = from_hub(source, "config.json"), from_hub(source, *_ONNX_FILES)
        tokenizer = from_hub(source, "tokenizer.json")
    else:
        raise FileNotFoundError("there is no such folder")
    if model.name == deberta.WEIGHTS:
        deberta.check_weights(model)
        return PairClassifier(deberta.open_session(model), tokenizer, config)
    return PairClassifier(cpu_session(model, session_options()), tokenizer, config)


def _from_folder(folder: Path, *names: str) -> Path:
    """The first of these files that the folder has."""
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise FileNotFoundError(f"the folder has no {' or '.join(names)}")


def from_hub(repository: str, *names: str, revision: str | None = None) -> Path:
    """The first of these files that the repository has. A file already downloaded costs no network call."""
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError

    for name in names:
        if isinstance(cached := hub.try_to_load_from_cache(repository, name, revision=revision), str):
            return Path(cached)
    for name in names:
        try:
            # One try with no retries: offline, the download itself would keep trying for half a minute.
            url = hub.hf_hub_url(repository, name, revision=revision)
            size = hub.get_hf_file_metadata(url, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT).size or 0
        except HfHubHTTPError as error:
            if error.response.status_code == HTTPStatus.NOT_FOUND:
                continue
            raise
        if size > 1e6:
            print(f"Downloading {name} of {repository} ({size / 1e6:.0f} MB), once.", file=sys.stderr)
        return Path(hub.hf_hub_download(repository, name, revision=revision))
    raise FileNotFoundError(f"the repository has no {' or '.join(names)}")
