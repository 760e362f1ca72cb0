"""Word vectors from the input layers of public language models, which both recipes start from."""

from collections.abc import Sequence

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer

ROBERTA = "FacebookAI/roberta-base"
BERT = "google-bert/bert-base-uncased"


def embed(words: Sequence[str], model: str) -> np.ndarray:
    """The mean of each word's pieces."""
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
    with safe_open(hf_hub_download(model, "model.safetensors"), "np") as tensors:
        table = tensors.get_tensor(f"{model.partition('/')[2].partition('-')[0]}.embeddings.word_embeddings.weight")
    pieces = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
    return np.array([table[encoded.ids].mean(axis=0) for encoded in pieces])
