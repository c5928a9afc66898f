"""A real llama-server. SmolLM2-135M proves the protocol; it is too small to say anything about quality."""

import os
import shutil

import pytest

from tests.support.data import DISTINCT, lettered
from tests.support.promises import assert_promises
from tests.support.services import answers, free_port, required, running
from twopass import deduplicate

pytestmark = pytest.mark.service

CONTEXT_TOKENS = 1024


@pytest.fixture(scope="module")
def smollm2(tmp_path_factory):
    program = required(shutil.which(os.environ.get("LLAMA_SERVER", "llama-server")), "llama-server, or LLAMA_SERVER")
    weights = required(os.environ.get("SMOLLM2_GGUF"), "SMOLLM2_GGUF, the path of SmolLM2-135M-Instruct as GGUF")
    port = free_port()
    flags = f"--host 127.0.0.1 --port {port} -c {CONTEXT_TOKENS} -np 1 -t 1 --offline --no-ui --cache-ram 0"
    address, log = f"http://127.0.0.1:{port}", tmp_path_factory.mktemp("llama") / "log"
    with running([program, "-m", weights, *flags.split()], log, until=lambda: answers(f"{address}/health")):
        yield {"model": "smollm2", "base_url": f"{address}/v1", "temperature": 0, "max_output_tokens": 160}


def test_the_promises_hold_and_replies_are_parsed(smollm2):
    items = lettered(["Run a night bus", "Run buses after midnight", *DISTINCT[:2]])
    result = deduplicate(items, "A plan for a small town.", **smollm2)
    assert_promises(result, "abcd")
    assert result.status != "failed"
    assert all(call.failure is None and call.input_tokens and call.output_tokens for call in result.calls)
    parsed = {call.node for call in result.calls if call.error is None}
    assert {"resolve_overlaps", "prioritize"} <= parsed
    assert "judge" in {decision.priority_source for decision in result.decisions}


def test_a_batch_that_overflows_the_context_is_split(smollm2):
    # This tokenizer spends a token on each digit, so two items fit and four do not.
    items = lettered([f"{text}, under order {str(n) * 220}" for n, text in enumerate(DISTINCT[:4])])
    result = deduplicate(items, **smollm2, repair_rounds=0, cross_rounds=0, prioritize=False)
    assert_promises(result, "abcd")
    assert [call.failure for call in result.calls] == ["too_long", None, None]
    assert all(call.input_tokens < CONTEXT_TOKENS and call.reply for call in result.calls[1:])
