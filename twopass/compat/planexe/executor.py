"""Puts one request to PlanExe's `LLMExecutor`."""

from collections.abc import Callable
from typing import Any, Protocol

from twopass.chat import ChatError, Reply, Request
from twopass.chat.failures import classify
from twopass.chat.salvage import read_rows
from twopass.compat.planexe.llama_models import ask
from twopass.models.plain import plain


class LLMExecutor(Protocol):
    def run(self, execute_function: Callable[[Any], Any], /) -> Any: ...


class ExecutorClient:
    def __init__(self, executor: LLMExecutor) -> None:
        self._executor, self._refusing_schemas = executor, set[str]()
        self.models: list[dict[str, Any]] = []
        """For each request, the metadata of the last model that it went to."""

    def answer(self, request: Request) -> Reply:
        replies: list[Reply] = []
        self.models.append({})

        # The executor refuses a function with a second parameter, or with any annotation but LlamaIndex's own.
        def execute_function(llm):  # type: ignore[no-untyped-def]
            self.models[-1] = {**plain(dict(llm.metadata)), "llm_classname": llm.class_name()}
            replies.append(ask(llm, request, self._refusing_schemas))
            if not _has_answers(replies[-1].text, request):
                raise ValueError("the reply has no usable row")

        try:
            self._executor.run(execute_function)
        except Exception as error:
            if _is_stop_request(error):
                raise
            if not replies:  # a reply without rows goes on record all the same, and repair asks again
                raise _exhausted(error) from error
        return replies[-1]


def _has_answers(reply: str, request: Request) -> bool:
    """Say whether a reply holds a row about items, or an object with a key that the request's schema names."""
    keys = {"item", "keep", "members", *(request.schema or {}).get("properties", ())}
    return any(keys.intersection(row) for row in read_rows(reply))


def _is_stop_request(error: Exception) -> bool:
    return any(kind.__name__ == "PipelineStopRequested" for kind in type(error).__mro__)


def _exhausted(error: Exception) -> ChatError:
    """Classify an error after every model was tried. It is fatal, unless a shorter prompt could help."""
    failure = classify(error)
    return failure if failure.kind == "too_long" else ChatError("fatal", str(failure))
