"""The pretrained models that twopass runs, each pinned to a commit of the hub and to its files' hashes."""

from typing import NamedTuple


class File(NamedTuple):
    name: str
    blake3: str
    """Every process checks the files before it uses them, and SHA-256 would take four times as long."""


class HubModel(NamedTuple):
    name: str
    revision: str
    tokenizer: File
    weights: File
    megabytes: int
    graph: str = ""
    """The name of its files in `graphs/`, which `scripts/onnx_graphs.py` writes."""
    adapter: str = ""
    """Its file in `adapters/`, which `training/` writes."""
    is_wordpiece: bool = False
    """Its vocabulary is BERT's kind, and not a Unigram one."""


MINILM = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    File("tokenizer.json", "82483bb4f0bdb81779f295ecc5a93285d2156834e994a2169f9800e4c8f250c1"),
    File("model.safetensors", "8087e9bf97c265f8435ed268733ecf3791825ad24850fd5d84d89e32ee3a589a"),
    megabytes=91,
    graph="bert-6",
    is_wordpiece=True,
)
"""The encoder of the `minilm` baseline, and of English pools of format 1."""
ENCODER = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    File("tokenizer.json", "fbe61980d218854e1bd62160382749d786ee9ba7bb59659ff2db1a79cd934ca7"),
    File("model.safetensors", "5a37b8eae6a1199539544c5b5ff0ccebe832e9215987486777fa4fc52995576b"),
    megabytes=480,
    graph="bert-12",
)
ENGLISH_READER = HubModel(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    File("tokenizer.json", "0f0e403efc732ba818cb609cc4ce961164db4aa358be717627d6dc4bc65c9498"),
    File("model.safetensors", "678f2c0e4c5b44b7627722812797db7b568f05fa30c368044389185a5f524b39"),
    megabytes=292,
    graph="deberta-384",
    adapter="english.safetensors",
)
TABLE = HubModel(
    "dleemiller/word-llama-l2-supercat",
    "main",  # the hashes alone pin it: they are those of the files in the `wordllama` wheel
    File("l2_supercat_tokenizer_config.json", "3642b1549c23f1ce58322e77edadadb5b02e299ec286b1cbf57568451b19f89a"),
    File("l2_supercat_256.safetensors", "b339f9710085af8eb72d393b6a3625983bca9a23ce19194ce1298eae2a4c021b"),
    megabytes=18,
)
MULTILINGUAL_READER = HubModel(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    File("tokenizer.json", "26e4a1f1bd9c5005f403f7e8e3cbe77b335d4a3d6fce70eec6721f76c18bc7b7"),
    File("model.safetensors", "3f25156f8bac7b0f64a47f63923dd0d16134c4b3ad38f4d1005a10baf32a117e"),
    megabytes=574,
    graph="deberta-768",
    adapter="multilingual.safetensors",
)
