"""Finds a model's files on this machine, or fetches them from the Hugging Face hub. Only its name is sent."""

import sys
import threading
from concurrent.futures import Future
from pathlib import Path

from safetensors import SafetensorError, safe_open

from twopass.errors import TwopassError
from twopass.evidence.neural.catalogue import FILES, TOKENIZER, WEIGHTS, HubModel

_fetching = threading.Lock()


class Unavailable(TwopassError):
    """A model is not on this machine, and cannot be fetched."""


def folder_of(model: HubModel, models_dir: Path | None, patience: float) -> Path:
    """`patience` is how many seconds the hub has to give a first sign of life."""
    with _fetching:
        return _stored(model, models_dir) or _fetched(model, models_dir, patience)


def _stored(model: HubModel, models_dir: Path | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    by_name = [models_dir / model.name, models_dir / model.name.partition("/")[2]] if models_dir else []
    cached = try_to_load_from_cache(model.name, WEIGHTS, cache_dir=models_dir)
    return next(filter(_is_whole, [*by_name, *([Path(cached).parent] if isinstance(cached, str) else [])]), None)


def _is_whole(folder: Path) -> bool:
    """A safetensors file states its own length, and JSON ends in a brace."""
    try:
        with safe_open(folder / WEIGHTS, "numpy"):
            return (folder / TOKENIZER).read_bytes().rstrip().endswith(b"}")
    except (OSError, SafetensorError):
        return False


def _fetched(model: HubModel, models_dir: Path | None, patience: float) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        _knock(model, patience)
        print(f"twopass: fetching {model.name} ({model.megabytes} MB), once", file=sys.stderr)
        # The client keeps a part under another name until it is whole. The second try replaces a damaged file.
        for force in (False, True):
            paths = [hf_hub_download(model.name, file, cache_dir=models_dir, force_download=force) for file in FILES]
            if _is_whole(folder := Path(paths[-1]).parent):
                return folder
        raise OSError("its files arrived damaged")
    except Exception as error:  # the client's errors depend on its version and on its HTTP library
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        raise Unavailable(f"{model.name} is not on this machine and could not be fetched ({cause})") from None


def _knock(model: HubModel, patience: float) -> None:
    """The client would retry for half a minute, and no timeout of its own covers a name server that hangs."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    answer: Future[object] = Future()

    def ask() -> None:
        try:
            answer.set_result(get_hf_file_metadata(hf_hub_url(model.name, TOKENIZER), timeout=patience + 1))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    answer.result(patience)
