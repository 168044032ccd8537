import pytest
import torch
import transformers
from helpers import ARTICLE, FEES, HARD, TAXES, ScriptedBackbone, list_linker

import nutgraf
from nutgraf import InputError
from nutgraf.pipelines.parameters import Parameters

pytestmark = pytest.mark.usefixtures("no_downloads")


@pytest.fixture
def loaded(tiny_folder):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny_folder)
    return model, transformers.AutoTokenizer.from_pretrained(tiny_folder)


def generated(model, tokenizer, text, **options):
    inputs = tokenizer(text, truncation=True, max_length=256, return_tensors="pt")
    return tokenizer.decode(
        model.generate(**inputs, **options)[0], skip_special_tokens=True
    ).strip()


@pytest.mark.parametrize(
    "options",
    [
        {"max_length": 30, "min_length": 20, "do_sample": False},
        {"max_new_tokens": 12, "num_beams": 1, "no_repeat_ngram_size": 2},
        {"num_beams": 3, "length_penalty": 0.1, "min_length": 0, "early_stopping": False},
    ],
)
def test_without_the_guard_it_is_transformers(tiny_folder, loaded, options):
    summarize = nutgraf.pipeline(
        "summarization", str(tiny_folder), framework="pt", device=-1, guard=False
    )
    assert summarize(ARTICLE, truncation=True, **options) == [
        {"summary_text": generated(*loaded, ARTICLE, **options)}
    ]


def test_a_loaded_model_runs_with_the_weights_it_has_now(loaded):
    model, tokenizer = loaded
    texts = []
    for _ in range(2):
        summarize = nutgraf.pipeline("summarization", model=model, tokenizer=tokenizer, guard=False)
        texts.append(summarize(FEES)[0]["summary_text"])
        assert texts[-1] == generated(model, tokenizer, FEES)
        with torch.no_grad():
            model.final_logits_bias[0, 300] = 20
    assert texts[0] != texts[1]


def test_the_shapes_of_inputs_and_outputs(tiny_folder):
    summarize = nutgraf.pipeline("summarization", model=tiny_folder, batch_size=4)
    outputs = [{"summary_text": FEES}, {"summary_text": TAXES}]
    assert summarize([FEES, TAXES]) == outputs
    assert list(summarize(text for text in (FEES, TAXES))) == [[output] for output in outputs]
    assert summarize([]) == []


def test_the_guard_keeps_max_length_and_wins_over_min_length(tiny):
    summarizer = nutgraf.Summarizer(ScriptedBackbone(tiny, f"{FEES} {TAXES}"), list_linker())

    def summary(text=ARTICLE, **given):
        return Parameters.read(given).summarize(summarizer, text, 1)["summary_text"]

    assert summary(max_length=len(tiny.vocabulary.tokens(f" {FEES}")) + 5, min_length=0) == FEES
    assert summary(max_length=200, min_length=0) == f"{FEES} {TAXES}"
    assert summary(HARD["a1"]["document"], min_length=90) == HARD["a1"]["document"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"do_sample": True}, "do_sample"),
        ({"temperature": 0.7}, "temperature"),
        ({"max_length": "9"}, "max_length"),
        ({"framework": "tf"}, "framework"),
        ({"task": "translation"}, "task"),
        ({"guard": False}, "truncation=True"),
    ],
)
def test_nothing_is_ignored(tiny_folder, options, cause):
    with pytest.raises(InputError, match=cause):
        nutgraf.pipeline(model=tiny_folder, **options)(ARTICLE)


def test_a_loaded_model_runs_with_the_settings_it_has_now(loaded):
    model, tokenizer = loaded
    model.generation_config.num_beams = 1
    expected = generated(model, tokenizer, FEES, max_length=12)
    model.config.max_length = 12
    summarize = nutgraf.pipeline(model=model, tokenizer=tokenizer, guard=False)
    assert summarize([FEES, " . "]) == [{"summary_text": expected}, {"summary_text": ""}]
    assert summarize.model is model
    assert summarize(f"{FEES} \ud83d")[0]["summary_text"]
    model.generation_config.repetition_penalty = 2.0
    with pytest.raises(InputError, match="repetition_penalty"):
        nutgraf.pipeline(model=model, tokenizer=tokenizer, guard=False)


def test_the_config_is_there_for_sizing_chunks(tiny_folder):
    assert nutgraf.pipeline(model=tiny_folder).model.config.max_position_embeddings == 256
