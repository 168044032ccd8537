"""Converting a BART checkpoint into three graphs: encoder, decoder and logits."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nutgraf.runtime.graph import writing_graph
from nutgraf.runtime.layers import LayerNames, Layers
from nutgraf.runtime.weights import Weights

_SELF = LayerNames(
    query="self_attn.q_proj",
    key="self_attn.k_proj",
    value="self_attn.v_proj",
    attention_out="self_attn.out_proj",
    attention_norm="self_attn_layer_norm",
    expand="fc1",
    contract="fc2",
    final_norm="final_layer_norm",
)
_CROSS = replace(
    _SELF,
    query="encoder_attn.q_proj",
    key="encoder_attn.k_proj",
    value="encoder_attn.v_proj",
    attention_out="encoder_attn.out_proj",
    attention_norm="encoder_attn_layer_norm",
)
EMBEDDINGS = ("shared.weight", "decoder.embed_tokens.weight", "encoder.embed_tokens.weight")
_POSITION_OFFSET = 2


def write_graphs(
    checkpoint: Path, config: Mapping[str, Any], folder: Path, weight_limit: int | None
) -> None:
    weights = Weights(checkpoint, prefix="model.")
    parts = {"encoder": _encoder, "decoder": _decoder, "logits": _logits}
    for name, build in parts.items():
        heads = config[f"{'encoder' if name == 'encoder' else 'decoder'}_attention_heads"]
        with writing_graph(folder / f"{name}.onnx") as graph:
            build(Layers(graph, weights, heads, 1e-5, weight_limit), config)


def _embed(layers: Layers, config: Mapping[str, Any], side: str) -> str:
    """Reads the inputs `tokens` and `positions`, each (1, tokens)."""
    table = layers.weights.first_of(f"{side}.embed_tokens.weight", *EMBEDDINGS)
    if config.get("scale_embedding"):
        table = table * np.float32(config["d_model"] ** 0.5)
    positions = layers.weights[f"{side}.embed_positions.weight"][_POSITION_OFFSET:]
    return layers.embed(table, positions, f"{side}.layernorm_embedding")


def _encoder(layers: Layers, config: Mapping[str, Any]) -> None:
    """Outputs the states, then each decoder layer's keys and values over the source."""
    states = _embed(layers, config, "encoder")
    for index in range(config["encoder_layers"]):
        states = layers.encoder_layer(states, f"encoder.layers.{index}.", _SELF)
    layers.graph.output(states)
    left = layers.operand(states)
    layers = replace(layers, heads=config["decoder_attention_heads"])
    for index in range(config["decoder_layers"]):
        for name in (_CROSS.key, _CROSS.value):
            projected = layers.linear(left, f"decoder.layers.{index}.{name}")
            layers.graph.output(layers.by_head(projected, tokens_last=name == _CROSS.value))


def _decoder(layers: Layers, config: Mapping[str, Any]) -> None:
    """Outputs the new tokens' states, then each layer's keys and values for them.

    All beams form one sequence. `bias`, (1, 1, new, past + new), is 0 where a token may look.
    """
    graph = layers.graph
    states = _embed(layers, config, "decoder")
    bias = graph.input("bias", np.float32)
    new_keys_values = []
    for index in range(config["decoder_layers"]):
        prefix = f"decoder.layers.{index}."
        numbers = (2 * index, 2 * index + 1)
        query, *new = layers.query_key_value(states, prefix, _SELF)
        new_keys_values += new
        own = [
            graph.op("Concat", graph.input(f"past{number}", np.float32), tensor, axis=1)
            for number, tensor in zip(numbers, new, strict=True)
        ]
        context = layers.attend(query, *own, bias=bias)
        states = layers.finish_attention(context, states, prefix, _SELF)

        query = layers.linear(layers.operand(states), prefix + _CROSS.query)
        key, value = (graph.input(f"source{number}", np.float32) for number in numbers)
        head_width = config["d_model"] // layers.heads
        context = layers.attend_to_memory(query, key, value, head_width=head_width)
        states = layers.finish_attention(context, states, prefix, _CROSS)
        states = layers.feed_forward(states, prefix, _SELF, has_outliers=True)
    graph.output(states, *new_keys_values)


def _logits(layers: Layers, config: Mapping[str, Any]) -> None:
    states = layers.graph.input("states", np.float32)
    table = layers.weights.first_of("lm_head.weight", *EMBEDDINGS)
    logits = layers.product(layers.operand(states), table)
    if "final_logits_bias" in layers.weights and layers.weights["final_logits_bias"].any():
        logits = layers.graph.op("Add", logits, layers.weights["final_logits_bias"])
    layers.graph.output(logits)
