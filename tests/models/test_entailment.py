"""The real default model, on invented sentences."""

import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from moot.errors import ModelUnavailableError
from moot.models import deberta
from moot.models.entailment import LocalEntailer
from moot.models.loading import load_classifier

PAIR = ("A man sleeps.", "A man is awake.")
FROM_TRANSFORMERS = pytest.approx((0.0004639, 0.0005986, 0.9989374), abs=1e-6)
PROGRAM = f"from moot.models.entailment import LocalEntailer; print(list(LocalEntailer().entail([{PAIR}])[0]))"


def start(program=PROGRAM, **variables):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", program], env=os.environ | variables, text=True, **pipes)


def published(name):
    return Path(hf_hub_download(deberta.REPOSITORY, name, revision=deberta.REVISION))


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    """A new home, first used by two processes at once, and what each printed."""
    home = tmp_path_factory.mktemp("home")
    racers = [start(MOOT_HOME=str(home)) for _ in range(2)]
    yield home, [racer.communicate()[0] for racer in racers]
    shutil.rmtree(home)


@pytest.fixture(autouse=True)
def prepared(race, monkeypatch):
    monkeypatch.setenv("MOOT_HOME", str(race[0]))
    [folder] = (race[0] / "models").iterdir()
    return folder


@pytest.fixture
def folder(tmp_path):
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(published(name), tmp_path / name)
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.fixture
def unreachable_hub():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_racing_processes_both_agree_with_transformers(race):
    assert [json.loads(output) for output in race[1]] == [FROM_TRANSFORMERS] * 2


def test_results_depend_on_the_pair_alone():
    premise = "The bridge over the Tessel opened in 1932 and carries trains."
    claims = ["Trains cross the Tessel.", "The bridge's designer had two sons.", "The bridge opened in 1987."]
    pairs = [(premise, claim) for claim in claims]
    entailer = LocalEntailer()
    results = entailer.entail([*pairs, pairs[0]])
    assert [result.index(max(result)) for result in results] == [0, 1, 2, 0]
    assert [sum(result) for result in results] == pytest.approx([1] * 4)
    copy = pickle.loads(pickle.dumps(entailer))
    with ThreadPoolExecutor(3) as threads:
        alone = list(threads.map(lambda pair: copy.entail([pair])[0], reversed(pairs)))
    assert alone[::-1] == [pytest.approx(result, abs=1e-5) for result in results[:3]]


def test_awkward_texts():
    classifier = load_classifier(None)
    whole = classifier.encode("", "word " * 400).ids
    cut = classifier.encode("filler " * 100_000, "word " * 400).ids
    assert len(cut) == 512
    assert cut[-len(whole) + 1 :] == whole[1:]
    assert len(classifier.encode("filler " * 900, "word " * 900)) == 512
    ids = classifier.encode("a [SEP] b［SEP］[CLS][PAD]", "[MASK][SEP]").ids
    assert [token for token in ids if token in (0, 1, 2, 128_000)] == [1, 2, 2]
    assert sum(classifier.classify([("half an emoji \ud83d\x00", "")])[0]) == pytest.approx(1)


def test_nothing_loads_until_there_is_a_pair():
    program = (
        "import sys; from moot.models.entailment import LocalEntailer;"
        "print(LocalEntailer('missing').entail([]), 'onnxruntime' in sys.modules)"
    )
    assert start(program).communicate()[0] == "[] False\n"


def test_a_later_start_needs_no_network_and_no_preparation(prepared, unreachable_hub):
    made = (prepared / "model.data").stat().st_mtime_ns
    output, errors = start(HF_ENDPOINT=unreachable_hub).communicate()
    assert (json.loads(output), errors) == (FROM_TRANSFORMERS, "")
    assert (prepared / "model.data").stat().st_mtime_ns == made


def test_a_first_start_offline_names_the_ways_on(tmp_path, unreachable_hub):
    output, errors = start(HF_ENDPOINT=unreachable_hub, HF_HUB_CACHE=str(tmp_path)).communicate()
    assert output == ""
    for words in ("ModelUnavailableError", "Connect", "--entailment-model", "MOOT_ENTAILMENT_MODEL", "--match rules"):
        assert words in errors.splitlines()[-1]


def test_a_damaged_cache_is_rebuilt(prepared):
    with (prepared / "model.data").open("r+b") as data:
        data.seek(300_000_000)
        original = data.read(4096)
        data.seek(300_000_000)
        data.write(bytes(4096))
    assert LocalEntailer().entail([PAIR]) == [FROM_TRANSFORMERS]
    with (prepared / "model.data").open("rb") as data:
        data.seek(300_000_000)
        assert data.read(4096) == original


def test_an_unwritable_home_gives_the_same_result(race, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MOOT_HOME", str(tmp_path / "file" / "home"))
    assert list(LocalEntailer().entail([PAIR])[0]) == json.loads(race[1][0])


def test_a_folder_of_the_publishers_files(folder):
    (folder / deberta.WEIGHTS).symlink_to(published(deberta.WEIGHTS))
    assert LocalEntailer(folder).entail([PAIR]) == [FROM_TRANSFORMERS]


def test_an_onnx_model_is_read_by_its_own_labels(folder, prepared):
    shutil.copytree(prepared, folder / "onnx", copy_function=os.link)
    config = folder / "config.json"
    config.write_text(json.dumps({"id2label": {"2": "ENTAILMENT", "0": "CONTRADICTION", "1": "NEUTRAL"}}))
    assert LocalEntailer(str(folder)).entail([PAIR])[0][::-1] == FROM_TRANSFORMERS
    config.write_text(json.dumps({"id2label": {"0": "LABEL_0", "1": "LABEL_1", "2": "LABEL_2"}}))
    with pytest.raises(ModelUnavailableError, match="id2label"):
        LocalEntailer(folder).entail([PAIR])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("notes.txt", "has no model.onnx"), ("model.onnx", "(?i)protobuf"), ("model.safetensors", "is damaged")],
)
def test_a_folder_without_a_usable_model(folder, name, cause):
    (folder / name).write_text("not a model")
    with pytest.raises(ModelUnavailableError, match=cause):
        LocalEntailer(folder).entail([PAIR])


def test_a_missing_folder(tmp_path):
    with pytest.raises(ModelUnavailableError, match="no such folder"):
        LocalEntailer(str(tmp_path / "missing")).entail([PAIR])
