"""Attaches Entity2Topic to a model from outside nutgraf, and trains only the head."""

import sys

import torch
import transformers

import nutgraf

TEXTS = ["Rain stopped the golf in Oslo on Sunday.", "France beat England at rugby in Paris."]
SUMMARIES = ["Rain stops golf.", "France win."]


def main(name: str = "facebook/bart-large-cnn") -> list[float]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.BartForConditionalGeneration.from_pretrained(name).requires_grad_(False)
    collator = nutgraf.EntityCollator()
    width = model.config.d_model
    head = nutgraf.Entity2Topic(vector_size=collator.vector_size, text_size=width, state_size=width)

    entities = collator([nutgraf.link(text) for text in TEXTS])
    inputs = tokenizer(TEXTS, padding=True, return_tensors="pt")
    targets = tokenizer(SUMMARIES, padding=True, return_tensors="pt")
    labels = targets.input_ids.masked_fill(targets.attention_mask == 0, -100)
    output = model(**inputs, labels=labels, output_hidden_states=True)
    present = inputs.attention_mask[..., None]
    text_vector = (output.encoder_last_hidden_state * present).sum(1) / present.sum(1)

    optimizer, losses = torch.optim.Adam(head.parameters(), 1e-3), []
    for _ in range(20):
        states = output.decoder_hidden_states[-1] + head(entities, text_vector)[:, None]
        logits = model.lm_head(states) + model.final_logits_bias
        loss = torch.nn.functional.cross_entropy(logits.mT, labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    print(
        f"the model alone: {output.loss:.3f}; with the head: {losses[0]:.3f}, then {losses[-1]:.3f}"
    )
    return losses


if __name__ == "__main__":
    main(*sys.argv[1:])
