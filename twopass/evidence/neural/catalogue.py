"""The models of standard effort. All three are under the Apache 2.0 licence."""

from typing import NamedTuple

TOKENIZER, WEIGHTS = FILES = ("tokenizer.json", "model.safetensors")


class HubModel(NamedTuple):
    name: str
    graph: str
    """Its file in `graphs/`, which `scripts/onnx_graphs.py` writes."""
    megabytes: int

    def quantized(self) -> "HubModel":
        """Half as quick again on a CPU, and a little less exact."""
        return self._replace(graph=self.graph.replace(".onnx", "-int8.onnx"))


ENGLISH = HubModel("sentence-transformers/all-MiniLM-L6-v2", "bert-6.onnx", 91)
MULTILINGUAL = HubModel("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "bert-12.onnx", 480)
ENTAILMENT = HubModel("cross-encoder/nli-deberta-v3-xsmall", "deberta-12.onnx", 292)
