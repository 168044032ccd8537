"""Layers that backbones and heads share."""

import torch
from torch import Tensor, nn

from nutgraf.model.networks.network import masked_softmax


class Bidirectional(nn.Module):
    """Stacked bidirectional recurrent layers that padding does not reach.

    Each row is reversed within its own length: on a CPU, packed sequences train far slower.
    """

    def __init__(
        self,
        cell: type[nn.GRU] | type[nn.LSTM],
        inputs: int,
        size: int,
        *,
        layers: int = 1,
        dropout: float = 0,
    ) -> None:
        super().__init__()
        widths = [inputs] + [2 * size] * (layers - 1)
        self.forwards = nn.ModuleList(cell(width, size, batch_first=True) for width in widths)
        self.backwards = nn.ModuleList(cell(width, size, batch_first=True) for width in widths)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor, present: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The last layer's states, (batch, length, 2 * size), and each layer's final states."""
        rows = torch.arange(len(inputs), device=inputs.device)
        last = (present.sum(dim=1) - 1).clamp(min=0)
        steps = torch.arange(inputs.shape[1], device=inputs.device)
        mirror = rows[:, None], torch.where(steps <= last[:, None], last[:, None] - steps, steps)
        finals = []
        for depth, (forwards, backwards) in enumerate(
            zip(self.forwards, self.backwards, strict=True)
        ):
            inputs = self.dropout(inputs) if depth else inputs
            ahead, back = forwards(inputs)[0], backwards(inputs[mirror])[0]
            finals.append(torch.cat([ahead[rows, last], back[rows, last]], dim=-1))
            inputs = torch.cat([ahead, back[mirror]], dim=-1)
        return inputs, finals


class Attention(nn.Module):
    """Multi-head dot-product attention, whose keys and values can be kept."""

    def __init__(self, width: int, heads: int, *, dropout: float = 0) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.keys_values = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, states: Tensor, keys_values: Tensor, visible: Tensor, added: Tensor | None = None
    ) -> Tensor:
        """visible: (batch, queries, keys), or 1 for either of the first two.

        `added` joins the weights after the softmax, where `visible` allows.
        """
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(states), *keys_values.chunk(2, dim=-1))
        )
        weights = masked_softmax(query @ key.mT / key.shape[-1] ** 0.5, visible[:, None])
        if added is not None:
            weights = weights + added * visible[:, None]
        output: Tensor = self.output((self.dropout(weights) @ value).transpose(1, 2).flatten(2))
        return output


class FeedForward(nn.Module):
    """With its residual connection, and its layer norm in front."""

    def __init__(self, width: int, inner: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, inner)
        self.contract = nn.Linear(inner, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor) -> Tensor:
        inner = self.dropout(nn.functional.gelu(self.expand(self.norm(states))))
        output: Tensor = states + self.dropout(self.contract(inner))
        return output


def zeroed(layer: nn.Linear) -> nn.Linear:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def causal_mask(new: int, total: int, device: torch.device) -> Tensor:
    """(1, new, total), True where one of the last `new` positions may look."""
    return torch.ones(1, new, total, dtype=torch.bool, device=device).tril(total - new)
