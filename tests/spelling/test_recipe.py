"""The recipe's command runs end to end on tiny made-up data, with small stand-ins for its large sources."""

import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner

from models.spelling.recipe import sources
from streamer.spelling import Corrector, apply_edits
from streamer.training.spelling.evaluation import edits_by
from streamer.training.spelling.typos import KINDS, misspell

NAMES = ["Mary", "David", "London"]
SENTENCES = [
    f"{opening} the {thing} was {quality} {ending}."
    for opening, thing, quality, ending in product(
        ["I think", "We found that", "They said", "I don't know why"],
        ["service", "room", "price", "music", "water", "table"],
        ["great", "really small", "very good", "different", "perfect"],
        ["today", "last night, at 10", "for @someone", "in a café", *(f"for {name}" for name in NAMES)],
    )
]


def write_gzipped(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode()))


def write_data(folder, random):
    def typo(word):
        return misspell(word, random.choice(KINDS), random)

    for name in sources.POSTS:
        posts = ({"id": str(at), "text": text} for at, text in enumerate(random.sample(SENTENCES, 60)))
        write_gzipped(folder / "sentiment" / f"{name}.jsonl.gz", map(json.dumps, posts))
    for name in sources.GOLD_SETS:
        examples = (
            {"id": f"{at}-1", "text": gold.replace("service", typo("service")), "gold": gold}
            for at, gold in enumerate(random.sample(SENTENCES, 20))
        )
        write_gzipped(folder / "spelling" / f"{name}.jsonl.gz", map(json.dumps, examples))
    words = re.findall(r"\b[a-z]{5,}", " ".join(SENTENCES[::7]))
    for name in sources.PAIR_FILES:
        write_gzipped(folder / "spelling" / f"{name}.pairs.tsv.gz", (f"{typo(word)}\t{word}" for word in words))


def shrink_word_lists(folder, monkeypatch):
    """SCOWL becomes the commonest English words, and wordfreq a few more than those and one other language."""
    import wordfreq

    from models.spelling.recipe import hard_negatives, words

    english = dict(islice(wordfreq.get_frequency_dict("en", "small").items(), 3000))
    frequencies = {"en": english, "es": {"muy": 0.002, "bueno": 0.001, "gracias": 0.001, "pero": 0.003}}
    monkeypatch.setattr(wordfreq, "get_frequency_dict", lambda language, *_: frequencies[language])
    for module in (words, hard_negatives):
        monkeypatch.setattr(module, "LANGUAGES", "es")
    monkeypatch.setattr(words, "_COMMON_WORDS", 2000)
    listed = {*islice(english, 2000), *re.findall(r"[a-z']+", " ".join(SENTENCES).lower())}
    folder.mkdir()
    (folder / "english-words.10").write_text("\n".join(sorted(listed - {name.lower() for name in NAMES})))
    (folder / "english-upper.10").write_text("\n".join(NAMES))
    (folder / "english-upper.95").write_text("Zorvan\nQuillon")
    monkeypatch.setattr(sources, "SCOWL", folder)
    monkeypatch.setattr(sources, "SCOWL_SHA256", sources.checksum_of(sorted(folder.iterdir())))


def replace_downloads(folder, monkeypatch):
    """Both pretrained models become random vectors of single letters. Returns the revisions that are asked for."""
    from safetensors.numpy import save_file
    from tokenizers import Tokenizer, models

    from models import embeddings

    letters = {chr(code): code for code in range(128)}
    Tokenizer(models.BPE(letters, [], unk_token="?")).save(str(folder / "tokenizer.json"))
    vectors = np.random.default_rng(0).normal(size=(len(letters), 128)).astype(np.float32)
    tensors = {f"{model}.embeddings.word_embeddings.weight": vectors for model in ("bert", "roberta")}
    save_file(tensors, folder / "model.safetensors")
    revisions = set()

    def download(model, name, revision):
        revisions.add(revision)
        return str(folder / name)

    monkeypatch.setattr(embeddings, "hf_hub_download", download)
    return revisions


def shorten_training(monkeypatch):
    from models.spelling.recipe import training, training_set

    monkeypatch.setattr(sources, "PARTS", 2)
    monkeypatch.setattr(training, "_STEPS", 150)
    # Other processes would not see the stand-ins.
    monkeypatch.setattr(training_set, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # The recipe sets these, and this puts them back.
        monkeypatch.setenv(name, "1")


@pytest.mark.recipe
def test_the_recipe_makes_a_model_that_loads_and_corrects(tmp_path, monkeypatch):
    from models.spelling.recipe.__main__ import main

    shrink_word_lists(tmp_path / "scowl", monkeypatch)
    revisions = replace_downloads(tmp_path, monkeypatch)
    shorten_training(monkeypatch)
    write_data(tmp_path / "data", Random(0))

    done = CliRunner().invoke(main, [str(tmp_path / "data"), "--out", str(tmp_path / "model")], catch_exceptions=False)

    assert done.exit_code == 0, done.output
    assert [bool(re.fullmatch("[0-9a-f]{40}", revision)) for revision in revisions] == [True, True]
    right = "I think the service was perfect today."
    texts = [right, right.replace("service", "servce"), "muy bueno pero gracias"]
    edits = edits_by(Corrector.load(tmp_path / "model"))(texts)
    assert list(edits) == [1]
    assert apply_edits(texts[1], edits[1]) == right


def test_word_lists_of_another_version_are_refused(tmp_path, monkeypatch):
    (tmp_path / "english-words.10").write_text("word\n")
    monkeypatch.setattr(sources, "SCOWL", tmp_path)
    with pytest.raises(SystemExit, match=sources.SCOWL_VERSION):
        sources.dictionary()
