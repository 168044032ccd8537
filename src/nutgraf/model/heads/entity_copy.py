"""The entity copy mechanism of DSGSum's supplement."""

import torch
from torch import Tensor, nn

from nutgraf.model.networks.network import masked_softmax

_LOWEST_LOG_PROB = -30.0


class EntityCopy(nn.Module):
    def __init__(self, states: int, source: int, *, starts_as_identity: bool) -> None:
        super().__init__()
        # Equation 3 as printed cancels the decoder state in its softmax, so the score is bilinear.
        self.match = nn.Linear(states, source, bias=False)
        self.switch = nn.Linear(states + source, 1)
        self.strength = nn.Parameter(torch.zeros(())) if starts_as_identity else None

    def forward(
        self, log_probs: Tensor, states: Tensor, encoded: Tensor, tokens: Tensor, present: Tensor
    ) -> Tensor:
        """log_probs: (batch, positions, vocabulary). encoded: (batch or 1, tokens, width)."""
        present = (present & (tokens < log_probs.shape[-1]))[:, None]
        weights = masked_softmax(
            self.match(states) @ encoded.mT / encoded.shape[-1] ** 0.5, present
        )
        generates = self.switch(torch.cat([states, weights @ encoded], dim=-1)).float().sigmoid()
        copies = (1 - generates).clamp(max=0.999) * present.any(dim=-1, keepdim=True)
        if self.strength is not None:
            # Held between 0 and 1, but with a gradient outside too, so that it can come back.
            copies = copies * (self.strength + (self.strength.clamp(0, 1) - self.strength).detach())
        places = tokens[:, None].where(present, 0).expand_as(weights)
        copied = torch.zeros_like(log_probs).scatter_add(-1, places, weights.float())
        # log((1 - c) p + c q), in a form that is exactly log p where c is 0.
        ratio = copied * (-log_probs.clamp(min=_LOWEST_LOG_PROB)).exp()
        mixed: Tensor = log_probs + torch.log1p(copies * (ratio - 1))
        return mixed
