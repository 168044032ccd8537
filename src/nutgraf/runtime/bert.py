"""The encoder of a BERT or DistilBERT checkpoint, as a graph."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nutgraf.model.checkpoint import Checkpoint
from nutgraf.runtime.graph import Graph, writing_graph
from nutgraf.runtime.layers import LayerNames, Layers
from nutgraf.runtime.weights import Weights

_BERT = LayerNames(
    query="attention.self.query",
    key="attention.self.key",
    value="attention.self.value",
    attention_out="attention.output.dense",
    attention_norm="attention.output.LayerNorm",
    expand="intermediate.dense",
    contract="output.dense",
    final_norm="output.LayerNorm",
)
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


@contextmanager
def writing_encoder(
    checkpoint: Checkpoint, path: Path, weight_limit: int | None
) -> Iterator[tuple[Graph, Weights, list[str]]]:
    """The caller adds the outputs."""
    weights = Weights(checkpoint.folder, prefix=f"{checkpoint.config['model_type']}.")
    with writing_graph(path) as graph:
        yield graph, weights, _states(graph, weights, checkpoint.config, weight_limit)


def _states(
    graph: Graph, weights: Weights, config: Mapping[str, Any], weight_limit: int | None
) -> list[str]:
    """The states after the embeddings and after each layer, each (texts, tokens, width)."""
    tokens = weights["embeddings.word_embeddings.weight"]
    positions = weights["embeddings.position_embeddings.weight"]
    if config["model_type"] == "distilbert":
        heads, depth, stack, names = (
            config["n_heads"],
            config["n_layers"],
            "transformer",
            _DISTILBERT,
        )
    else:
        heads, depth = config["num_attention_heads"], config["num_hidden_layers"]
        stack, names = "encoder", _BERT
        positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
    layers = Layers(graph, weights, heads, 1e-12, weight_limit)
    states = [layers.embed(tokens, positions, "embeddings.LayerNorm")]
    for index in range(depth):
        states.append(layers.encoder_layer(states[-1], f"{stack}.layer.{index}.", names))
    return states
