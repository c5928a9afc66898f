"""The pipeline step and its result."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from twopass.api import deduplicate
from twopass.compat.planexe.executor import ExecutorClient, LLMExecutor
from twopass.compat.planexe.levers import InputLever, LeverDecision, OnFallback, OutputLever, classify, read_levers
from twopass.compat.planexe.relay import Relay
from twopass.files import write_atomically
from twopass.log import logger
from twopass.models.calls import Call
from twopass.result import Result

# The executor has its own retries, fallback and timeouts, and is not thread-safe.
_FIXED: dict[str, Any] = {"id_field": "lever_id", "attempts": 1, "concurrency": 1, "timeout": math.inf}
_FEWEST_SURVIVORS, _MOST_SURVIVAL = 5, 0.7
_WARN_FROM = 8
"""In a shorter list, a merge or two would leave fewer than five."""


@dataclass
class DeduplicateLevers:
    user_prompt: str
    """As sent in the first call. The later prompts are in `result.calls`."""
    system_prompt: str
    response: list[LeverDecision]
    deduplicated_levers: list[OutputLever]
    metadata: list[dict[str, Any]]
    result: Result
    """The whole audit: status, findings, and every call with its messages."""

    @classmethod
    def execute(
        cls,
        llm_executor: LLMExecutor,
        project_context: str,
        raw_levers_list: Any,
        *,
        on_fallback: OnFallback | None = None,
        **changes: Any,
    ) -> Self:
        """Deduplicate the levers. Bad input raises `ValueError`. If every model fails, all are kept, as secondary.

        `on_fallback` gets an event for each lever that is kept so. `changes` are further arguments of
        `twopass.deduplicate`.
        """
        levers = read_levers(raw_levers_list)
        client = ExecutorClient(llm_executor)
        relay = Relay("llm_executor", client.answer)
        result = relay.serve(lambda: deduplicate(levers, project_context, model=relay, **changes | _FIXED))
        _warn_about(result)

        response = [classify(decision, on_fallback) for decision in result.decisions]
        prompts = {message.role: message.content for call in result.calls[:1] for message in call.messages}
        return cls(
            user_prompt=prompts.get("user", ""),
            system_prompt=prompts.get("system", ""),
            response=response,
            deduplicated_levers=_survivors(levers, response),
            metadata=[_metadata(call, model) for call, model in zip(result.calls, client.models, strict=True)],
            result=result,
        )

    @property
    def calls_succeeded(self) -> int:
        """How many calls brought a usable reply."""
        return sum(call.error is None for call in self.result.calls)

    @property
    def llm_call_succeeded(self) -> bool:
        return self.calls_succeeded > 0

    def to_dict(
        self,
        include_response: bool = True,
        include_deduplicated_levers: bool = True,
        include_metadata: bool = True,
        include_system_prompt: bool = True,
        include_user_prompt: bool = True,
        include_status: bool = True,
        include_findings: bool = True,
        include_calls: bool = True,
    ) -> dict[str, Any]:
        is_shown = {"system": include_system_prompt, "user": include_user_prompt}
        calls = [
            {
                "node": call.node,
                "messages": [m.model_dump() for m in call.messages if is_shown[m.role]],
                "reply": call.reply,
            }
            for call in self.result.calls
        ]
        parts = (
            (include_response, "response", [row.model_dump() for row in self.response]),
            (include_deduplicated_levers, "deduplicated_levers", self._clean()),
            (include_metadata, "metadata", self.metadata),
            (include_system_prompt, "system_prompt", self.system_prompt),
            (include_user_prompt, "user_prompt", self.user_prompt),
            (include_status, "status", self.result.status),
            (include_findings, "findings", [finding.model_dump() for finding in self.result.findings]),
            (include_calls, "calls", calls),
        )
        return {name: value for is_wanted, name, value in parts if is_wanted}

    def save_raw(self, path: Path | str) -> None:
        write_atomically(path, json.dumps(self.to_dict(), indent=2))

    def save_clean(self, path: Path | str) -> None:
        write_atomically(path, json.dumps(self._clean(), indent=2))

    def _clean(self) -> list[dict[str, Any]]:
        return [lever.model_dump() for lever in self.deduplicated_levers]


TriageLevers = DeduplicateLevers
"""Its name in later versions of PlanExe."""


def _survivors(levers: list[InputLever], response: list[LeverDecision]) -> list[OutputLever]:
    return [
        OutputLever(**dict(lever), classification=row.classification, deduplication_justification=row.justification)
        for lever, row in zip(levers, response, strict=True)
        if row.classification != "remove"
    ]


def _metadata(call: Call, model: dict[str, Any]) -> dict[str, Any]:
    record = call.model_dump(include={"node", "finish_reason", "input_tokens", "output_tokens", "error"})
    return {**model, **record, "duration": call.seconds}


def _warn_about(result: Result) -> None:
    if result.status != "ok":
        logger().warning("deduplication_incomplete", status=result.status, problem=result.problem)
    count, survivors = len(result.items), len(result.survivors)
    expected = max(_FEWEST_SURVIVORS, count // 3)
    if count >= _WARN_FROM and survivors < expected:
        logger().warning("few_levers_survive", levers=count, survivors=survivors, expected_at_least=expected)
    elif count >= _WARN_FROM and survivors > _MOST_SURVIVAL * count:
        most = int(_MOST_SURVIVAL * count)
        logger().warning("many_levers_survive", levers=count, survivors=survivors, expected_at_most=most)
