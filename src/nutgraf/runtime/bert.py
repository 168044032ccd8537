"""The encoder of a DistilBERT checkpoint, as a graph."""

from collections.abc import Mapping
from typing import Any

from nutgraf.runtime.graph import Graph
from nutgraf.runtime.layers import LayerNames, Layers
from nutgraf.runtime.weights import Weights

_DISTILBERT = LayerNames(
    query="attention.q_lin",
    key="attention.k_lin",
    value="attention.v_lin",
    attention_out="attention.out_lin",
    attention_norm="sa_layer_norm",
    expand="ffn.lin1",
    contract="ffn.lin2",
    final_norm="output_layer_norm",
)


def build_encoder(
    graph: Graph, weights: Weights, config: Mapping[str, Any], weight_limit: int | None
) -> str:
    """Returns the last states, (1, tokens, width)."""
    layers = Layers(graph, weights, config["n_heads"], 1e-12, weight_limit)
    tokens = weights["embeddings.word_embeddings.weight"]
    positions = weights["embeddings.position_embeddings.weight"]
    states = layers.embed(tokens, positions, "embeddings.LayerNorm")
    for index in range(config["n_layers"]):
        states = layers.encoder_layer(states, f"transformer.layer.{index}.", _DISTILBERT)
    return states
