"""Each equation of the papers, worked out again in NumPy with loops."""

import math

import numpy as np
import pytest
import torch
from helpers import PAIRS, list_linker

from nutgraf import Entity2Topic, EntityCollator
from nutgraf.model.heads.dsgsum import DsgSum, DsgSumSettings
from nutgraf.model.heads.entity2topic import Entity2TopicSettings
from nutgraf.model.heads.entity_copy import EntityCopy
from nutgraf.model.heads.graph_encoder import GraphEncoder, GraphLayer
from nutgraf.model.networks.gru import Gru, GruSettings
from nutgraf.model.networks.layers import Bidirectional
from nutgraf.model.networks.network import Sizes
from nutgraf.training.loss import cross_entropy
from nutgraf.training.optimizer import scheduled_rate

pytestmark = pytest.mark.usefixtures("no_downloads")


@pytest.fixture(autouse=True)
def seeded_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def shaken(module):
    for parameter in module.parameters():
        parameter.normal_(std=0.4)
    return module.eval()


def dense(layer, x):
    return layer.weight.numpy() @ np.asarray(x) + (0 if layer.bias is None else layer.bias.numpy())


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def gelu(x):
    return np.array([v * (1 + math.erf(v / 2**0.5)) / 2 for v in x])


def norm(layer, x):
    return (x - x.mean()) / (x.var() + 1e-5) ** 0.5 * layer.weight.numpy() + layer.bias.numpy()


def feed_forward(block, x):
    return x + dense(block.contract, gelu(dense(block.expand, norm(block.norm, x))))


def gru(cell, x, h):
    r, z, n = np.split(cell.weight_ih.numpy() @ x + cell.bias_ih.numpy(), 3)
    hr, hz, hn = np.split(cell.weight_hh.numpy() @ h + cell.bias_hh.numpy(), 3)
    return (1 - sigmoid(z + hz)) * np.tanh(n + sigmoid(r + hr) * hn) + sigmoid(z + hz) * h


def close(found, expected):
    np.testing.assert_allclose(found, np.asarray(expected), atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize("cell", [torch.nn.GRU, torch.nn.LSTM])
def test_bidirectional_layers_equal_pytorchs_own(cell):
    ours, theirs = Bidirectional(cell, 3, 4, layers=2), cell(3, 4, 2, bidirectional=True)
    for name, parameter in theirs.named_parameters():
        kind, depth = name.removesuffix("_reverse").rsplit("_l", 1)
        layers = ours.backwards if name.endswith("reverse") else ours.forwards
        parameter.copy_(getattr(layers[int(depth)], f"{kind}_l0"))
    inputs = torch.randn(1, 7, 3)
    states, finals = ours(inputs, torch.arange(7)[None] < 5)
    expected = theirs(inputs[0, :5])[0]
    close(states[0, :5], expected)
    close(finals[-1][0], torch.cat([expected[-1, :4], expected[0, 4:]]))


def test_the_gru_decoder_with_selective_gate_and_topic_in_attention():
    network = Gru.create(GruSettings(embedding_size=3, state_size=4, selective_gate=True), PAIRS)
    network.accept_topic(2)
    shaken(network)
    source, tokens, topic = torch.tensor([[5, 6, 7]]), torch.tensor([[1, 8]]), torch.randn(1, 2)
    present = torch.ones(1, 3, dtype=torch.bool)
    found, _ = network.decode(network.encode(source, present).with_topic(topic), tokens)

    raw, finals = network.encoder(network.embed(source), present)
    h = [x * sigmoid(dense(network.gate, [*x, *finals[1][0]])) for x in raw[0].numpy()]
    s = [np.tanh(dense(network.bridges[n], finals[n][0])) for n in (0, 1)]
    c = np.zeros(8)
    for step, w in enumerate(network.summary_embedding(tokens[0]).numpy()):
        s[0] = gru(network.cells[0], np.concatenate([w, c]), s[0])
        s[1] = gru(network.cells[1], s[0], s[1])
        rest = dense(network.attend_state, s[1]) + dense(network.attend_topic, topic[0])
        g = [
            dense(network.attention_score, np.tanh(dense(network.attend_source, x) + rest))[0]
            for x in h
        ]
        c = sum(a * x for a, x in zip(softmax(g), h, strict=True))
        close(found[0, step], dense(network.readout, [*w, *s[1], *c]))


@pytest.mark.parametrize(("attention", "k"), [("firm", 2), ("firm", 50), ("soft", 1)])
def test_entity2topic(attention, k):
    settings = Entity2TopicSettings(size=5, filters=(3, 4), maps=(2, 3), attention=attention, k=k)
    head = shaken(Entity2Topic(settings, vector_size=64, text_size=6, state_size=7))
    entities = EntityCollator()([list_linker().link(PAIRS[n][0]) for n in (1, 0, 2)])
    text = torch.randn(3, 6)
    found = head.topic(entities, text)

    e = entities.mention_vectors[0, :3].numpy()  # Odile Farrant, Paris and Texas; then padding
    gates, mixed, scores = [], [], []
    for i in range(3):
        features = []
        for convolution, offsets in zip(
            head.encoder.convolutions, [(-1, 0, 1), (-1, 0, 1, 2)], strict=True
        ):
            inside = [(column, i + o) for column, o in enumerate(offsets) if 0 <= i + o < 3]
            total = sum(convolution.weight[:, :, column].numpy() @ e[j] for column, j in inside)
            features += list(np.maximum(0, total + convolution.bias.numpy()))
        d = sigmoid(dense(head.gate, features))[0]
        gates.append(d)
        mixed.append(
            d * np.tanh(dense(head.from_context, features))
            + (1 - d) * np.tanh(dense(head.from_raw, e[i]))
        )
        scores.append(
            dense(
                head.score,
                np.tanh(dense(head.match_entity, mixed[i]) + dense(head.match_text, text[0])),
            )[0]
        )
    if (attention, k) == ("firm", 2):
        scores[np.argmin(scores)] = -np.inf
    topic = softmax(scores) @ np.array(mixed)
    close(found["gate"][0, :3], gates)
    close(found["topic"][0], topic)
    close(head(entities, text)[0], dense(head.readout, topic))
    assert not found["topic"][2].any()  # a text without entities


def test_a_graph_layer_with_token_independent_attention():
    layer = shaken(GraphLayer(4, 2, 5, 0, "trained"))
    nodes, adjacency = (
        torch.randn(1, 3, 4),
        torch.tensor([[[1, 1, 1], [1, 1, 0], [1, 0, 1]]]).bool(),
    )
    found = layer(nodes, adjacency)[0]
    normed = [norm(layer.norm, node) for node in nodes[0].numpy()]
    q = [dense(layer.attention.query, x).reshape(2, 2) for x in normed]
    k, v = zip(
        *(dense(layer.attention.keys_values, x).reshape(2, 2, 2) for x in normed), strict=True
    )
    for i, joined in enumerate([[0, 1, 2], [0, 1], [0, 2]]):
        heads = []
        for h in (0, 1):
            weights = (
                softmax([q[i][h] @ k[j][h] / 2**0.5 for j in joined])
                + layer.independent[i, joined].numpy()
            )
            heads += list(weights @ np.array([v[j][h] for j in joined]))
        close(
            found[i],
            feed_forward(
                layer.feed_forward, nodes[0, i].numpy() + dense(layer.attention.output, heads)
            ),
        )


def test_a_node_is_its_label_plus_its_rank(tiny):
    encoder = shaken(
        GraphEncoder(
            embeddings=3, size=4, layers=0, heads=2, nodes=9, dropout=0, independent="none"
        )
    )
    entities = EntityCollator(vocabulary=tiny.vocabulary)([list_linker().link(PAIRS[1][0])])
    embeddings = torch.randn(*entities.node_tokens.shape, 3)
    found = encoder(embeddings, entities)[0]
    label = encoder.labels(embeddings[:, 2], entities.node_token_present[:, 2])[1][-1][0]
    close(found[0], norm(encoder.norm, encoder.ranks.weight[0].numpy()))
    close(found[2], norm(encoder.norm, (label + encoder.ranks.weight[2]).numpy()))


@pytest.mark.parametrize(
    "variant", [{}, {"entity_to_context": True}, {"filter": "attention", "k": 2}]
)
def test_context2entity(variant):
    settings = DsgSumSettings(size=4, feed_forward_size=5, **variant)
    head = shaken(DsgSum(settings, Sizes(4, 4, 4, is_pretrained=False), max_nodes=5))
    states, nodes = torch.randn(1, 3, 4), torch.randn(1, 4, 4)
    found, _ = head.adjust_states(
        states, {"nodes": nodes, "present": torch.arange(4)[None, None] < 3}
    )
    (w1, w2, w3), s, best = head.similarity.numpy(), states[0].numpy(), []
    for t in range(3):
        g = nodes[0, :3].numpy()
        if "filter" in variant:
            salience = (
                np.array([sum(node @ s[u] for u in range(t + 1)) for node in g]) / (t + 1) / 2
            )
            g = np.delete(g * sigmoid(salience)[:, None], salience.argmin(), axis=0)
        m = [w1 @ s[t] + w2 @ node + w3 @ (s[t] * node) for node in g]
        c = softmax(m) @ g
        best.append(max(m))
        features = [*s[t], *c, *s[t] * c]
        if "entity_to_context" in variant:
            features += list(s[t] * (softmax(best) @ s[: t + 1]))
        close(
            found[0, t],
            norm(
                head.norm, feed_forward(head.feed_forward, s[t] + dense(head.merge, gelu(features)))
            ),
        )


def test_entity_to_context_does_not_square_a_pretrained_backbones_outliers():
    settings = DsgSumSettings(size=4, feed_forward_size=5, entity_to_context=True)
    head = DsgSum(settings, Sizes(4, 4, 4, is_pretrained=True), max_nodes=5).eval()
    head.merge.weight[:, -4:] = 0.001  # as after one step of Adam
    states = torch.tensor([[[70.0, 1, -1, 1]]])
    prepared = {"nodes": torch.randn(1, 2, 4), "present": torch.ones(1, 1, 2, dtype=torch.bool)}

    def change():
        return float((head.adjust_states(states, prepared)[0] - states).max())

    assert change() < 0.1
    head.load_state_dict({k: v for k, v in head.state_dict().items() if k != "context_bound"})
    assert change() == pytest.approx(4.9, abs=0.01)  # weights from before the bound existed


def test_entity_copy():
    copy = shaken(EntityCopy(3, 4, starts_as_identity=False))
    log_probs, states, encoded = (
        torch.randn(1, 1, 6).log_softmax(-1),
        torch.randn(1, 1, 3),
        torch.randn(1, 4, 4),
    )
    found = copy(
        log_probs, states, encoded, torch.tensor([[2, 5, 2, 0]]), torch.arange(4)[None] < 3
    )
    c, s = encoded[0, :3].numpy(), states[0, 0].numpy()
    weights = softmax(c @ dense(copy.match, s) / 2)
    generates = sigmoid(dense(copy.switch, [*s, *weights @ c]))
    copied = np.array([0, 0, weights[0] + weights[2], 0, 0, weights[1]])
    close(found[0, 0].exp(), generates * log_probs[0, 0].exp().numpy() + (1 - generates) * copied)


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_the_loss_and_its_gradient_equal_pytorchs_own(smoothing):
    with torch.enable_grad():
        logits, targets = torch.randn(40, 9, requires_grad=True), torch.randint(9, (40,))
        ours, plain = cross_entropy(logits, targets, smoothing)
        theirs = torch.nn.functional.cross_entropy(logits, targets, label_smoothing=smoothing)
        close(*(torch.autograd.grad(loss, logits)[0] for loss in (ours / 40, theirs)))
    close(ours / 40, theirs.item())
    close(plain / 40, torch.nn.functional.cross_entropy(logits, targets).item())


@pytest.mark.parametrize("step", [1, 5000, 10_000, 200_000])
def test_the_inverse_square_root_schedule(step):
    expected = 0.2 * min(step**-0.5, step * 10_000**-1.5)
    assert scheduled_rate(0.2, 10_000, step, "inverse_sqrt") == pytest.approx(expected)
