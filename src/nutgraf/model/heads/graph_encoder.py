"""DSGSum's node vectors and graph attention."""

from typing import Any, Literal

import torch
from torch import Tensor, nn

from nutgraf.model.heads.collator import EntityBatch
from nutgraf.model.networks.layers import Attention, Bidirectional, FeedForward

TokenIndependent = Literal["none", "fixed", "trained"]


class GraphLayer(nn.Module):
    def __init__(
        self, size: int, heads: int, nodes: int, dropout: float, independent: TokenIndependent
    ) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(size)
        self.attention = Attention(size, heads, dropout=dropout)
        self.feed_forward = FeedForward(size, 2 * size, dropout)
        self.dropout = nn.Dropout(dropout)
        # G of the supplement's equation 1.
        self.independent = None
        if independent != "none":
            self.independent = nn.Parameter(
                torch.randn(nodes, nodes) / nodes, independent == "trained"
            )

    def forward(self, nodes: Tensor, adjacency: Tensor) -> Tensor:
        count, normed = nodes.shape[1], self.norm(nodes)
        added = None if self.independent is None else self.independent[:count, :count]
        attended = self.attention(normed, self.attention.keys_values(normed), adjacency, added)
        output: Tensor = self.feed_forward(nodes + self.dropout(attended))
        return output


class GraphEncoder(nn.Module):
    def __init__(
        self,
        *,
        embeddings: int,
        size: int,
        layers: int,
        heads: int,
        nodes: int,
        dropout: float,
        independent: TokenIndependent,
    ) -> None:
        super().__init__()
        self.labels = Bidirectional(nn.LSTM, embeddings, size // 2, layers=2, dropout=dropout)
        self.ranks = nn.Embedding(nodes, size)
        nn.init.normal_(self.ranks.weight, std=0.1)
        self.layers: Any = nn.ModuleList(
            GraphLayer(size, heads, nodes, dropout, independent) for _ in range(layers)
        )
        self.norm = nn.LayerNorm(size)

    def forward(self, label_embeddings: Tensor, entities: EntityBatch) -> Tensor:
        """label_embeddings: (batch, nodes, tokens, width). Returns (batch, nodes, size)."""
        has_label = entities.node_token_present.any(dim=-1)
        nodes = self.ranks.weight[: has_label.shape[1]].repeat(len(has_label), 1, 1)
        if has_label.any():
            _, finals = self.labels(
                label_embeddings[has_label], entities.node_token_present[has_label]
            )
            nodes = nodes.index_put((has_label,), finals[-1].to(nodes.dtype), accumulate=True)
        for layer in self.layers:
            nodes = layer(nodes, entities.adjacency)
        output: Tensor = self.norm(nodes)
        return output
