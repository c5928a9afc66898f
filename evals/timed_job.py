"""One timed job, in a process that imports only the system under test. Arguments: JOB FILE."""

import json
import os
import re
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

SEMHASH_THRESHOLD, COSINE_THRESHOLD = 0.7, 0.75
_ROWS_AT_ONCE = 1_000


class Stopwatch(ThreadPoolExecutor):
    """Counts the processor time of its tasks, and the time for which any of them ran."""

    def __init__(self) -> None:
        super().__init__(os.cpu_count())
        self.busy = self.task_seconds = 0.0
        self._running, self._lock = 0, threading.Lock()

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        return super().submit(self._timed, partial(work, *arguments, **keywords))

    def _timed(self, work: Callable[[], Any]) -> Any:
        with self._lock:
            self.busy -= 0 if self._running else time.perf_counter()
            self._running += 1
        started, done = time.thread_time(), work()
        with self._lock:
            self._running -= 1
            self.busy += 0 if self._running else time.perf_counter()
            self.task_seconds += time.thread_time() - started
        return done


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
    texts = ["\n".join([lever["name"], lever["consequences"], *lever["options"]]) for lever in levers]
    model: Any = StaticModel(vectors=table.astype("float32"), tokenizer=tokenizer)
    kept = len(SemHash.from_records(texts, model=model).self_deduplicate(threshold=SEMHASH_THRESHOLD).selected)
    return [place if place < kept else 0 for place in range(len(texts))]


def recipe_job(texts: list[str]) -> list[int]:
    """Each item goes into the closest of the earlier survivors, if that is close enough."""
    import numpy as np
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    vectors, homes = model.encode(texts, normalize_embeddings=True), list[int]()
    is_kept = np.zeros(len(texts), bool)
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        for place, cosines in enumerate(vectors[start : start + _ROWS_AT_ONCE] @ vectors.T, start):
            best = int((cosines * is_kept).argmax())
            homes.append(best if is_kept[best] and cosines[best] >= COSINE_THRESHOLD else place)
            is_kept[place] = homes[-1] == place
    return homes


def encoding_job(texts: list[str]) -> list[int]:
    from twopass.evidence.neural.catalogue import ENGLISH
    from twopass.evidence.neural.hub import folder_of
    from twopass.evidence.neural.networks import SentenceEncoder

    return list(range(len(SentenceEncoder(ENGLISH, folder_of(ENGLISH, None, patience=30)).encode(texts))))


STOPWATCH = Stopwatch()
JOBS: dict[str, Callable[[list[Any]], list[int]]] = {
    "fast": partial(twopass_job, effort="fast"),
    "standard": partial(twopass_job, effort="standard"),
    "spread": partial(twopass_job, effort="standard", executor=STOPWATCH),
    "semhash": semhash_job,
    "recipe": recipe_job,
    "encoding": encoding_job,
}


def peak_gigabytes() -> float:
    """From Linux's /proc, because `getrusage` would include the parent's peak."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e9


if __name__ == "__main__":
    homes = JOBS[sys.argv[1]](json.loads(Path(sys.argv[2]).read_bytes()))
    figures = {"gigabytes": peak_gigabytes(), "busy": STOPWATCH.busy, "task_seconds": STOPWATCH.task_seconds}
    print(json.dumps(figures | {"homes": homes}))
