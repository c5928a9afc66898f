"""Trains a reader's adapter on its text, and writes it into the package.

With --text or --suite it goes on from the adapter that is there, which takes minutes. Otherwise it starts afresh.
"""

import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import fmean

import click
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from training.examples import Example, Labels
from training.mixture import MIXTURES, examples_for, new_examples
from training.network import ReaderNetwork
from training.noise import with_noise
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.networks import OnnxModel
from twopass.evidence.reading.relations import Relation
from twopass.evidence.reading.windows import Tokens, windows
from twopass.grouping import parts

ADAPTERS = Path(__file__).parents[1] / "twopass" / "evidence" / "neural" / "adapters"

_BATCH, _SORTED_TOGETHER, _LEARNING_RATE, _WARM_UP = 24, 100, 1e-3, 0.04
_OLD_PER_NEW = 2
_Window = tuple[Tokens, Labels]
_Folder = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("reader", type=click.Choice(list(MIXTURES)))
@click.argument("data", type=_Folder)
@click.option("--text", "patterns", metavar="PATTERN", multiple=True, help="Add these files of text/, such as 'new-*'.")
@click.option("--suite", "suites", type=_Folder, multiple=True, help="Add these labelled lists of your own.")
def main(reader: str, data: Path, patterns: tuple[str, ...], suites: tuple[Path, ...]) -> None:
    mixture, chance, path = MIXTURES[reader], random.Random(0), ADAPTERS / f"{reader}.safetensors"
    folder = folder_of(mixture.base, None, patience=60)
    tokenize = OnnxModel(mixture.base, folder).tokenize
    torch.manual_seed(0)
    network = ReaderNetwork(folder / mixture.base.weights.name, mixture.adapted_layers)
    if new := list(new_examples(patterns, suites, chance)):
        network.adapter = {name: tensor.float().requires_grad_() for name, tensor in load_file(path).items()}
    passes, peak = (1, _LEARNING_RATE / 3) if new else (mixture.passes, _LEARNING_RATE)
    optimizer = torch.optim.AdamW(network.adapter.values(), fused=True)
    for done in range(passes):
        examples = list(examples_for(mixture, data, chance))
        if new:  # with some of the old, so that it is not forgotten
            examples = new + chance.sample(examples, min(_OLD_PER_NEW * len(new), len(examples)))
        batches = _batches(list(_windows(with_noise(examples, chance), tokenize, chance)), chance)
        click.echo(f"Pass {done + 1}: {sum(map(len, batches)):,} windows")
        progress = [(done + step / len(batches)) / passes for step in range(1, len(batches) + 1)]
        rates = [peak * min(share / _WARM_UP, 1 - share) for share in progress]
        with click.progressbar(list(zip(batches, rates, strict=True))) as steps:
            losses = [_step(network, optimizer, batch, rate) for batch, rate in steps]
        click.echo(f"Mean loss: {fmean(losses):.3f}")
    save_file({name: tensor.detach().half() for name, tensor in network.adapter.items()}, path)


def _windows(
    examples: Iterable[Example], tokenize: Callable[[str], Tokens], chance: random.Random
) -> Iterator[_Window]:
    """The first window of each pair, and one of its later ones."""
    for one, other, labels in examples:
        first, *later = windows(one, other, tokenize)
        yield from ((tokens, labels) for tokens in (first, *chance.sample(later, min(len(later), 1))))


def _batches(found: list[_Window], chance: random.Random) -> list[list[_Window]]:
    """Windows of about one length share a batch, so that little is padding."""
    chance.shuffle(found)
    runs = (sorted(run, key=lambda window: len(window[0])) for run in parts(found, _BATCH * _SORTED_TOGETHER))
    batches = [batch for run in runs for batch in parts(run, _BATCH)]
    return chance.sample(batches, len(batches))


def _step(
    network: ReaderNetwork, optimizer: torch.optim.Optimizer, batch: list[_Window], learning_rate: float
) -> float:
    """Makes one update, and returns the loss."""
    optimizer.param_groups[0]["lr"] = learning_rate
    optimizer.zero_grad()
    torch.autograd.backward(loss := _loss(network, batch))
    torch.nn.utils.clip_grad_norm_(network.adapter.values(), 1)
    optimizer.step()
    return float(loss.item())


def _loss(network: ReaderNetwork, batch: list[_Window]) -> Tensor:
    """Cross-entropy, where any of a window's labels is right."""
    tokens = torch.nn.utils.rnn.pad_sequence([torch.tensor(tokens) for tokens, _ in batch], batch_first=True)
    is_wrong = torch.tensor([[relation not in labels for relation in Relation] for _, labels in batch])
    loss: Tensor = -network(tokens).log_softmax(1).masked_fill(is_wrong, -torch.inf).logsumexp(1).mean()
    return loss


main()
