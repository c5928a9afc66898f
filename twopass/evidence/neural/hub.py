"""Finds a model's files on this machine, or fetches them from the Hugging Face hub. Only its name is sent."""

import threading
from concurrent.futures import Future
from functools import cache
from pathlib import Path

from blake3 import blake3

from twopass.errors import InputError
from twopass.evidence.neural.catalogue import File, HubModel
from twopass.log import logger

_fetching: dict[str, threading.Lock] = {}


class Unavailable(InputError):
    """A model is not on this machine, and cannot be fetched."""


def folder_of(model: HubModel, models_dir: Path | None, patience: float) -> Path:
    """The folder that holds the model's pinned files. `patience` is how many seconds the hub has to answer at all."""
    with _fetching.setdefault(model.name, threading.Lock()):
        stored = _stored(model, models_dir)
        if intact := next((folder for folder in stored if is_intact(model, folder)), None):
            return intact
        try:
            return _fetched(model, models_dir, patience)
        except Exception as error:  # the client's errors depend on its version and on its HTTP library
            cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
            state = "is not on this machine"
            if stored:
                state = f"is damaged or of another version ({stored[0] / _wrong_files(model, stored[0])[0].name})"
            raise Unavailable(f"{model.name} {state} and could not be fetched ({cause})") from None


def is_intact(model: HubModel, folder: Path) -> bool:
    """Whether the folder holds exactly the files that twopass was fitted with."""
    return not _wrong_files(model, folder)


def _stored(model: HubModel, models_dir: Path | None) -> list[Path]:
    """The folders that may hold the model: the user's by its name, and the hub cache's by its commit."""
    from huggingface_hub import try_to_load_from_cache

    by_name = [models_dir / model.name, models_dir / model.name.partition("/")[2]] if models_dir else []
    cached = try_to_load_from_cache(model.name, model.weights.name, cache_dir=models_dir, revision=model.revision)
    return [*filter(Path.is_dir, by_name), *([Path(cached).parent] if isinstance(cached, str) else [])]


def _wrong_files(model: HubModel, folder: Path) -> list[File]:
    def matches(path: Path, pinned: str) -> bool:
        return path.is_file() and _hash(path, path.stat().st_ctime_ns, path.stat().st_mtime_ns) == pinned

    return [file for file in (model.tokenizer, model.weights) if not matches(folder / file.name, file.blake3)]


@cache
def _hash(path: Path, *_changed_at: int) -> str:
    """A file is hashed once in a process, and again if it has changed."""
    return blake3().update_mmap(path).hexdigest()


def _fetched(model: HubModel, models_dir: Path | None, patience: float) -> Path:
    from huggingface_hub import hf_hub_download

    def download(file: File, *, force: bool) -> Path:
        path = hf_hub_download(
            model.name, file.name, revision=model.revision, cache_dir=models_dir, force_download=force
        )
        return Path(path).parent

    _wait_for_the_hub(model, patience)
    logger().warning("fetching_model", model=model.name, megabytes=model.megabytes)
    download(model.tokenizer, force=False)
    folder = download(model.weights, force=False)
    for file in _wrong_files(model, folder):
        download(file, force=True)
    if wrong := _wrong_files(model, folder):
        raise OSError(f"{wrong[0].name} arrived with the wrong checksum")
    return folder


def _wait_for_the_hub(model: HubModel, patience: float) -> None:
    """Raises unless the hub answers in time. The client would retry for long, and wait on a name server that hangs."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    answer: Future[object] = Future()

    def ask() -> None:
        try:
            url = hf_hub_url(model.name, model.tokenizer.name, revision=model.revision)
            answer.set_result(get_hf_file_metadata(url, timeout=patience + 1))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    answer.result(patience)
