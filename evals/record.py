"""Records a model's runs for `real_models.py`, without the items' text.

With `--exchange`, the model is whoever answers the files in that folder. Each run of this script writes the prompts
that have no reply yet as `NAME.prompt`, and reads the replies from `NAME.reply`. Run it again until none is missing.
"""

import asyncio
import gzip
from pathlib import Path

import click
from llama_index.core.utils import get_tokenizer  # ships cl100k_base, which tiktoken would download

from evals.publish import RECORDINGS
from twopass.cache import digest
from twopass.chat.protocol import Abort, Chat, Reply, Request, prompt_key
from twopass.chat.providers import named_chat
from twopass.evaluation.runner import PlannedTrial, run_trials
from twopass.evaluation.suites import load_cases
from twopass.evaluation.systems import SYSTEMS, twopass_system
from twopass.evaluation.trials import Trial
from twopass.models.settings import Settings

SUITES = ("people/uses", "people/reviews", "people/arguments", "people/uses-whole", "people/bugs", "lists")
_SYSTEMS = SYSTEMS | {"twopass-uncalibrated": twopass_system("twopass-uncalibrated", band="off")}


class FileExchange:
    """A `Chat` that is answered through files. A run stops at its first round that lacks a reply."""

    name = "blind"

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def complete(self, request: Request) -> Reply:
        path = self._folder / digest(prompt_key(request.messages))[:10]
        if (reply := path.with_suffix(".reply")).exists():
            text, tokenize = reply.read_text(encoding="utf-8").strip(), get_tokenizer()
            read = sum(len(tokenize(message.content)) for message in request.messages)
            return Reply(text, "stop", read, len(tokenize(text)))
        self._folder.mkdir(parents=True, exist_ok=True)
        text = "\n\n".join(message.content for message in request.messages)
        path.with_suffix(".prompt").write_text(text + "\n", encoding="utf-8")
        await asyncio.sleep(1)  # the round's other prompts are written meanwhile
        raise Abort("a reply is missing")


def without_text(trial: Trial) -> Trial:
    """Keep the decisions, the replies and the counts of tokens, and drop the prompts and reasons, which quote items."""
    calls = [call.model_copy(update={"messages": []}) for call in trial.output.calls]
    rows = [row.model_copy(update={"justification": None}) for row in trial.output.rows]
    return trial.model_copy(update={"output": trial.output.model_copy(update={"calls": calls, "rows": rows})})


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("name")
@click.argument("lists", nargs=-1, required=True)
@click.option("--system", "systems", type=click.Choice(list(_SYSTEMS)), multiple=True, default=["twopass", "groups"])
@click.option("--exchange", type=click.Path(file_okay=False, path_type=Path), help="Else TWOPASS_MODEL is asked.")
def record(data: Path, name: str, lists: list[str], systems: list[str], exchange: Path | None) -> None:
    settings = Settings.of(prioritize=False, **({"concurrency": 1_000} if exchange else {}))
    cases = [case for case in load_cases([data / suite for suite in SUITES]) if case.name in lists]

    def chat_for(system: str, case: str) -> Chat:
        if not exchange:
            return named_chat(settings.model or "", settings)
        return FileExchange(exchange / system.partition("-")[0] / case)  # variants share the replies to equal prompts

    plans = [PlannedTrial(_SYSTEMS[s], c, name, chat_for(s, c.name)) for s in systems for c in cases]
    trials = asyncio.run(run_trials(plans, settings, jobs=1))
    if waiting := [f"{t.system}/{t.case}" for t in trials if (t.output.error or "").startswith(Abort.__name__)]:
        raise click.ClickException(f"replies are missing for {', '.join(waiting)}")
    lines = [without_text(trial).model_dump_json(exclude_defaults=True) + "\n" for trial in trials]
    (RECORDINGS / f"{name}.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    record()
