"""One timed job, in a process that imports only the system under test. Arguments: JOB FILE."""

import json
import re
import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

SEMHASH_THRESHOLD, COSINE_THRESHOLD = 0.7, 0.75
_ROWS_AT_ONCE = 1_000


def twopass_job(items: list[Any], **settings: Any) -> list[int]:
    from twopass import deduplicate

    decisions = deduplicate(items, **settings).raise_for_status().decisions
    place = {decision.id: number for number, decision in enumerate(decisions)}
    return [place[decision.absorbed_into or decision.id] for decision in decisions]


def semhash_job(levers: list[Any]) -> list[int]:
    """Only its survivors are counted, so the others all go to the first."""
    from model2vec import StaticModel
    from safetensors.numpy import load_file
    from semhash import SemHash
    from tokenizers import Tokenizer

    locate = distribution("wordllama").locate_file
    table = load_file(str(locate("wordllama/weights/l2_supercat_256.safetensors")))["embedding.weight"]
    tokenizer = Tokenizer.from_file(str(locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json")))
    texts = list(map(_text_of, levers))
    model: Any = StaticModel(vectors=table.astype("float32"), tokenizer=tokenizer)
    kept = len(SemHash.from_records(texts, model=model).self_deduplicate(threshold=SEMHASH_THRESHOLD).selected)
    return [place if place < kept else 0 for place in range(len(texts))]


def recipe_job(items: list[Any]) -> list[int]:
    """Each item goes into the closest of the earlier survivors, if that is close enough."""
    import numpy as np
    from sentence_transformers import SentenceTransformer

    texts = list(map(_text_of, items))
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    vectors, homes = model.encode(texts, normalize_embeddings=True), list[int]()
    is_kept = np.zeros(len(texts), bool)
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        for place, cosines in enumerate(vectors[start : start + _ROWS_AT_ONCE] @ vectors.T, start):
            best = int((cosines * is_kept).argmax())
            homes.append(best if is_kept[best] and cosines[best] >= COSINE_THRESHOLD else place)
            is_kept[place] = homes[-1] == place
    return homes


def _text_of(item: Any) -> str:
    return item if isinstance(item, str) else "\n".join([item["name"], item["consequences"], *item["options"]])


JOBS: dict[str, Callable[[list[Any]], list[int]]] = {
    "fast": partial(twopass_job, effort="fast"),
    "standard": partial(twopass_job, effort="standard"),
    "semhash": semhash_job,
    "recipe": recipe_job,
}


def peak_gigabytes() -> float:
    """From Linux's /proc, because `getrusage` would include the parent's peak."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e9


if __name__ == "__main__":
    homes = JOBS[sys.argv[1]](json.loads(Path(sys.argv[2]).read_bytes()))
    print(json.dumps({"gigabytes": peak_gigabytes(), "homes": homes}))
