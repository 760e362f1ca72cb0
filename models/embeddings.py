"""This module reads word vectors from the input layers of public language models. Both recipes start from them."""

from collections.abc import Sequence

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer

ROBERTA = "FacebookAI/roberta-base"
BERT = "google-bert/bert-base-uncased"
REVISIONS = {ROBERTA: "e2da8e2f811d1448a5b465c236feacd80ffbac7b", BERT: "86b5e0934494bd15c9632b12f734a8a67f723594"}
"""The commit of each model that is downloaded."""


def embed(words: Sequence[str], model: str) -> np.ndarray:
    """Return each word's vector, the mean of those of its pieces. The model is downloaded on first use."""
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json", revision=REVISIONS[model]))
    with safe_open(hf_hub_download(model, "model.safetensors", revision=REVISIONS[model]), "np") as tensors:
        table = tensors.get_tensor(f"{model.partition('/')[2].partition('-')[0]}.embeddings.word_embeddings.weight")
    pieces = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
    return np.array([table[encoded.ids].mean(axis=0) for encoded in pieces])
