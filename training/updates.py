"""Trains the adapters that tell whether a newer fact replaces an older one, and writes them into the package.

Each starts from a reader's adapter, which it leaves as it is.
"""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from training.facts import Example, Topic, examples, topics
from training.network import ReaderNetwork
from twopass.evidence.neural import sessions
from twopass.evidence.neural.catalogue import ENGLISH_READER, MULTILINGUAL_READER, HubModel
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.networks import OnnxModel
from twopass.evidence.reading.relations import Relation
from twopass.evidence.reading.windows import windows
from twopass.evidence.text.spelling import is_english
from twopass.evidence.updates import for_updates
from twopass.grouping import parts

_ADAPTERS = Path(sessions.__file__).with_name("adapters")
_READERS = {"english": ENGLISH_READER, "multilingual": MULTILINGUAL_READER}
_RANK, _PASSES, _BATCH, _SORTED_TOGETHER, _LEARNING_RATE, _WARM_UP = 8, 3, 24, 20, 1e-3, 0.05
_KEPT_OF_THE_TRUE = 0.3
"""Most pairs are of two facts that both hold. Each pass takes this share of those."""
_KEPT_OF_ENGLISH = 0.3
"""The multilingual model is slower, and takes this share of the English topics in each pass."""
_WRONGLY_REPLACED = 0.005
"""The share of the held-out pairs that both hold which may pass the threshold."""
_OTHER_LABELS = [relation for relation in Relation if relation != Relation.CONFLICT]

_Logits = Callable[[Sequence[Example]], Tensor]


@click.command(help=__doc__)
@click.argument("readers", nargs=-1, type=click.Choice(list(_READERS)))
def main(readers: tuple[str, ...]) -> None:
    for reader in readers or _READERS:
        _fit(_READERS[reader])


def _fit(model: HubModel) -> None:
    folder, chance = folder_of(model, None, patience=60), random.Random(0)
    network, tokenize = ReaderNetwork(folder / model.weights.name, adapted_layers=0), OnnxModel(model, folder).tokenize
    network.adapter = _thinned(load_file(_ADAPTERS / model.adapter))

    def logits(batch: Sequence[Example]) -> Tensor:
        """The reader's label for a conflict comes to mean that the second text replaces the first."""
        tokens = [torch.tensor(windows(older, newer, tokenize)[0]) for newer, older, _ in batch]
        labels = network(torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True))
        return labels[:, Relation.CONFLICT] - labels[:, _OTHER_LABELS].logsumexp(1)

    # A short fact in another language may pass for English, so the English model must know those too.
    own = [topic for topic in topics() if model != ENGLISH_READER or any(map(is_english, topic.facts))]
    trained_on = [topic for topic in own if not topic.is_held_out]
    english = 1 if model == ENGLISH_READER else _KEPT_OF_ENGLISH
    _train(network, logits, [batch for _ in range(_PASSES) for batch in _one_pass(trained_on, english, chance)])
    with torch.no_grad():  # the threshold goes into the head, so that the product asks only for even odds
        held_out = list(examples([topic for topic in own if topic.is_held_out], random.Random(0)))
        network.adapter["head.bias"][Relation.CONFLICT] -= _threshold(logits, held_out)
    tensors = {name: tensor.detach().half().contiguous() for name, tensor in network.adapter.items()}
    save_file(tensors, _ADAPTERS / for_updates(model).adapter)


def _thinned(adapter: dict[str, Tensor]) -> dict[str, Tensor]:
    """The closest adapter of a lower rank, ready to be trained. It makes a smaller file."""
    thin = {name: tensor.float() for name, tensor in adapter.items()}
    for layer in (name.removesuffix(".up") for name in adapter if name.endswith(".up")):
        basis, rest = torch.linalg.qr(thin[f"{layer}.up"])
        left, values, right = torch.linalg.svd(rest @ thin[f"{layer}.down"], full_matrices=False)
        thin[f"{layer}.up"], thin[f"{layer}.down"] = (basis @ left * values)[:, :_RANK], right[:_RANK]
    return {name: tensor.contiguous().clone().requires_grad_() for name, tensor in thin.items()}


def _one_pass(trained_on: list[Topic], english: float, chance: random.Random) -> list[list[Example]]:
    """Pairs of about one length share a batch, so that little is padding."""
    chosen = [topic for topic in trained_on if not topic.voice.startswith("en") or chance.random() < english]
    pairs = [each for each in examples(chosen, chance) if each.replaces or chance.random() < _KEPT_OF_THE_TRUE]
    chance.shuffle(pairs)
    batches = [
        batch for run in parts(pairs, _BATCH * _SORTED_TOGETHER) for batch in parts(sorted(run, key=_length), _BATCH)
    ]
    return chance.sample(batches, len(batches))


def _train(network: ReaderNetwork, logits: _Logits, batches: list[list[Example]]) -> None:
    optimizer = torch.optim.AdamW(network.adapter.values(), fused=True)
    with click.progressbar(list(enumerate(batches, 1)), label=f"{sum(map(len, batches)):,} pairs") as steps:
        for step, batch in steps:
            done = step / len(batches)
            optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(done / _WARM_UP, 1 - done)
            optimizer.zero_grad()
            wanted = torch.tensor([float(each.replaces) for each in batch])
            torch.autograd.backward(torch.nn.functional.binary_cross_entropy_with_logits(logits(batch), wanted))
            torch.nn.utils.clip_grad_norm_(network.adapter.values(), 1)
            optimizer.step()


def _threshold(logits: _Logits, held_out: list[Example]) -> float:
    """The logit from which a fact is replaced."""
    ordered = sorted(held_out, key=_length)
    found = torch.cat([logits(batch) for batch in parts(ordered, _BATCH)])
    replaces = torch.tensor([each.replaces for each in ordered])
    threshold = max(float(found[~replaces].quantile(1 - _WRONGLY_REPLACED)), 0)
    for name, own in (("updates", found[replaces]), ("pairs that both hold", found[~replaces])):
        click.echo(f"Held out, above {threshold:.1f}: {int((own > threshold).sum())} of {len(own):,} {name}")
    return threshold


def _length(example: Example) -> int:
    return len(example.newer) + len(example.older)


if __name__ == "__main__":
    main()
