"""This is the training loop of the recipe's networks."""

from collections.abc import Callable, Sequence

import torch

_WARM_UP = 100


def seed_training(seed: int = 0) -> None:
    """Make what follows repeatable. One thread keeps the sums in one order."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)


def optimise(
    network: torch.nn.Module,
    loss: Callable[[torch.Tensor], torch.Tensor],
    batches: Sequence[torch.Tensor],
    rate: float,
    decay: float,
) -> None:
    """Train a network with AdamW, at a rate that rises briefly and then falls to nothing."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.99), weight_decay=decay, fused=True)
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / _WARM_UP, 1 - step / len(batches))
        optimiser.zero_grad()
        loss(batch).backward()
        optimiser.step()
