"""The pretrained models that twopass runs, each pinned to a commit of the hub and to its files' hashes."""

from typing import NamedTuple


class File(NamedTuple):
    name: str
    sha256: str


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


MINILM = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    File("tokenizer.json", "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    File("model.safetensors", "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    megabytes=91,
    graph="bert-6",
)
"""The encoder of the `minilm` baseline."""
ENCODER = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    File("tokenizer.json", "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
    File("model.safetensors", "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    megabytes=480,
    graph="bert-12",
)
ENGLISH_READER = HubModel(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    File("tokenizer.json", "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964"),
    File("model.safetensors", "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9"),
    megabytes=292,
    graph="deberta-384",
    adapter="english.safetensors",
)
TABLE = HubModel(
    "dleemiller/word-llama-l2-supercat",
    "main",  # the hashes alone pin it: they are those of the files in the `wordllama` wheel
    File("l2_supercat_tokenizer_config.json", "93248f2a9ec36c7b35f700a033d5f36228aae48db61aee31007fa49062cdeb68"),
    File("l2_supercat_256.safetensors", "64b47a2dc493cb8e85944076601189739852d7b64e0e1eedcb1937a251cd9fd5"),
    megabytes=18,
)
MULTILINGUAL_READER = HubModel(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    File("tokenizer.json", "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a"),
    File("model.safetensors", "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541"),
    megabytes=574,
    graph="deberta-768",
    adapter="multilingual.safetensors",
)
