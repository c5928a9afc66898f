"""Work that is spread or resumed gives the answer of one plain run."""

import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor

import pytest

from tests.support.data import DISTINCT
from twopass import InputError, Pool, build_graph, deduplicate
from twopass.evaluation.suites import load_cases
from twopass.evidence.neural import sessions
from twopass.evidence.neural.catalogue import ENCODER, ENGLISH_READER

(BAKERY,) = load_cases(only="bakery")


class Elsewhere(Executor):
    """Sends each task through pickle, as to another machine, and dies after `lives` of them."""

    def __init__(self, lives=None):
        self.tasks, self.lives = [], lives

    def submit(self, work, task):
        future = Future()
        if len(self.tasks) == self.lives:
            future.set_exception(MemoryError())
            return future
        self.tasks.append(sent := pickle.dumps((work, task)))
        work, task = pickle.loads(sent)
        future.set_result(work(task))
        return future

    def tasks_for(self, model):
        return [task for task in self.tasks if model.name.encode() in task]


def test_an_executor_changes_no_decision(effort):
    executor = Elsewhere()
    assert deduplicate(**BAKERY.inputs, executor=executor) == deduplicate(**BAKERY.inputs)
    assert [bool(executor.tasks_for(model)) for model in (ENCODER, ENGLISH_READER)] == [effort == "standard"] * 2


def test_a_pool_of_processes_will_do(standard):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert deduplicate(**BAKERY.inputs, executor=processes) == deduplicate(**BAKERY.inputs)


def test_a_task_carries_only_its_own_slice(standard):
    deduplicate(**BAKERY.inputs, executor=(executor := Elsewhere()))
    assert max(sum(map(len, batch)) for task in executor.tasks for batch in pickle.loads(task)[1]) < 600
    assert len(executor.tasks_for(ENGLISH_READER)) > 1


def test_the_models_report_their_progress(standard, monkeypatch):
    monkeypatch.setattr("twopass.runtime._WORTH_REPORTING", 5)
    deduplicate(**BAKERY.inputs, on_progress=(events := []).append)
    finished = [event["node"] for event in events if event["done"] == event["total"]]
    assert finished[:2] == ["encode", "read"]


def test_a_pool_uses_the_executor(standard):
    with Pool(executor=(executor := Elsewhere())) as pool:
        pool.add(DISTINCT[:3])
    assert executor.tasks_for(ENCODER)


def test_what_is_no_executor_is_refused():
    class Client:
        def get_executor(self): ...

    with pytest.raises(InputError, match=r"not Client; for a Dask client, pass client\.get_executor"):
        deduplicate(DISTINCT, executor=Client())


def test_a_killed_run_resumes_without_encoding_again(standard, monkeypatch, tmp_path):
    monkeypatch.setattr("twopass.runtime._WORTH_RESUMING", 10)
    inputs, whole = BAKERY.inputs | {"cache_dir": tmp_path}, Elsewhere()
    expected = deduplicate(**inputs, executor=whole)
    killed, resumed = Elsewhere(lives=whole.tasks.index(whole.tasks_for(ENGLISH_READER)[1])), Elsewhere()
    with pytest.raises(MemoryError):
        deduplicate(**inputs, executor=killed)
    assert deduplicate(**inputs, executor=resumed) == expected
    assert (killed.tasks_for(ENCODER), resumed.tasks_for(ENCODER)) == (whole.tasks_for(ENCODER), [])
    assert resumed.tasks_for(ENGLISH_READER) == whole.tasks_for(ENGLISH_READER)[1:]
    assert list(tmp_path.rglob("*.sqlite")) == []


def test_each_text_is_encoded_and_each_pair_read_once(standard):
    deduplicate(**BAKERY.inputs, executor=(executor := Elsewhere()))
    for model in (ENCODER, ENGLISH_READER):
        inputs = [
            tuple(each) for task in executor.tasks_for(model) for batch in pickle.loads(task)[1] for each in batch
        ]
        assert len(inputs) == len(set(inputs)) > 10


def test_a_process_loads_each_model_once(standard):
    deduplicate(**BAKERY.inputs, executor=Elsewhere())
    loads = sessions._load.cache_info().misses
    deduplicate(**BAKERY.inputs, executor=Elsewhere())
    assert sessions._load.cache_info().misses == loads


def test_a_provider_that_is_not_there_is_named(standard):
    with pytest.raises(InputError, match=r"onnx_provider 'AbacusExecutionProvider' .* CPUExecutionProvider"):
        deduplicate(DISTINCT, onnx_provider="AbacusExecutionProvider")


@pytest.mark.parametrize("case", load_cases(), ids=lambda case: case.name)
def test_deduplicate_gives_the_result_of_the_built_graph(case):
    inputs = case.inputs
    given = {name: inputs.pop(name) for name in ("items", "context")}
    assert deduplicate(**given, **inputs) == build_graph(**inputs).invoke(given)["result"]


def test_a_fast_run_imports_no_model_runtime():
    program = "import sys, twopass; twopass.deduplicate(['Plant trees', 'Plant more trees']); print(*sys.modules)"
    imported = {
        name.split(".")[0] for name in subprocess.check_output([sys.executable, "-c", program], text=True).split()
    }
    assert imported & {"numpy", "onnxruntime", "openai", "matplotlib"} == {"numpy"}


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="such a thread may start no other")
def test_a_short_list_runs_in_a_thread_that_outlives_the_main_one():
    script = """if True:
        import threading
        from twopass import deduplicate

        def late():
            threading.main_thread().join()
            print(deduplicate(["Plant trees", "plant trees!", "Open a library"], effort="fast").survivors)

        deduplicate(["Plant trees", "Open a library"], effort="fast")
        threading.Thread(target=late).start()
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True, timeout=60)
    assert done.stdout == "['Plant trees', 'Open a library']\n", done.stderr
