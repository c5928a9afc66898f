"""One job of `evals.speed`, in a process that imports only the system under test. Arguments: SYSTEM FILE."""

import json
import re
import sys
import time
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

Job = Callable[[list[Any]], int]


def twopass_job(effort: str) -> Job:
    from twopass import deduplicate

    return lambda items: len(deduplicate(items, effort=effort).raise_for_status().survivors)


def semhash_job() -> Job:
    from model2vec import StaticModel
    from safetensors.numpy import load_file
    from semhash import SemHash
    from tokenizers import Tokenizer

    def job(levers: list[Any]) -> int:
        locate = distribution("wordllama").locate_file
        table = load_file(str(locate("wordllama/weights/l2_supercat_256.safetensors")))["embedding.weight"]
        tokenizer = Tokenizer.from_file(str(locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json")))
        texts = ["\n".join([lever["name"], lever["consequences"], *lever["options"]]) for lever in levers]
        model: Any = StaticModel(vectors=table.astype("float32"), tokenizer=tokenizer)
        return len(SemHash.from_records(texts, model=model).self_deduplicate(threshold=0.7).selected)

    return job


def peak_gigabytes() -> float:
    """From Linux's /proc, because `getrusage` would include the parent's peak."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e9


if __name__ == "__main__":
    work = semhash_job() if sys.argv[1] == "semhash" else twopass_job(sys.argv[1])
    given = json.loads(Path(sys.argv[2]).read_bytes())
    started = time.perf_counter()
    survivors = work(given)
    print(json.dumps({"work": time.perf_counter() - started, "gb": peak_gigabytes(), "survivors": survivors}))
