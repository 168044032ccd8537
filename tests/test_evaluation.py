import json

import numpy as np
import pytest
from helpers import ARTICLE, HARD, list_linker
from rouge_score.rouge_scorer import RougeScorer

from nutgraf.evaluation.baselines import lead, lexrank
from nutgraf.evaluation.content import EntityScorer, length_and_novelty
from nutgraf.evaluation.rouge import METRICS, Rouge
from nutgraf.evaluation.significance import holm, interval, paired_p_value, resampled_means


@pytest.mark.parametrize("stems", [True, False])
@pytest.mark.parametrize("case", ["c1", "d1", "d6", "e3", "f4", "f8", "g1"])
def test_equal_to_rouge_score(case, stems):
    texts = [HARD[case][key].replace(". ", ".\n") for key in ("document", "peer_output")]
    expected = RougeScorer(list(METRICS), use_stemmer=stems).score(*texts)
    assert Rouge(stems=stems)(texts[1], texts[:1]) == {
        m: 100 * s.fmeasure for m, s in expected.items()
    }


@pytest.mark.parametrize(
    ("summary", "reference", "expected"),
    [("кот спит", "кот ест", 50), ("故郷の声", "故郷の歌", 75), ("बिल्ली सोती", "बिल्ली खाती", 50)],
)
def test_other_scripts(summary, reference, expected):
    assert Rouge()(summary, [reference])["rouge1"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "references", "expected"),
    [
        ({}, ["a b", "a b c x"], 75),
        ({"references": "pooled"}, ["a b", "a b c x"], 100 * 5 / 7),
        ({"limit_words": 1}, ["a d"], 50),
        ({"limit_bytes": 3}, ["a b c d"], 50),
        ({"limit_words": "reference"}, ["b c d"], 200 / 3),
    ],
)
def test_references_and_limits(settings, references, expected):
    assert Rouge(**settings)("a b c d", references)["rouge1"] == pytest.approx(expected)


def test_entities_and_novelty():
    source, summary = "Ana Lund flew to Oslo.", "Ben Lund flew to Oslo and Leeds."
    assert EntityScorer(list_linker())(summary, ["Ana Lund left Paris."], source) == pytest.approx(
        {
            "entity_precision": 200 / 3,
            "entity_precision_strict": 100 / 3,
            "entity_recall": 50,
            "entity_recall_strict": 0,
        }
    )
    assert length_and_novelty(summary, source) == pytest.approx(
        {"words": 7, "novel_1grams": 300 / 7, "novel_2grams": 50, "novel_3grams": 60}
    )


def test_the_bootstrap_agrees_with_the_normal_distribution():
    noise = np.random.default_rng(0).normal(size=400)
    differences = (noise - noise.mean()) / noise.std() + 1.96 / 20
    means = resampled_means(differences)
    assert paired_p_value(differences, means) == pytest.approx(0.05, abs=0.01)
    assert interval(means) == pytest.approx([0, 2 * 1.96 / 20], abs=0.005)
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_baselines():
    assert lead(f"Oslo (CNN) -- {ARTICLE}").startswith("Kestrel Bay will")
    assert len(lead(ARTICLE).splitlines()) == 3
    text = "Figs ripen. Owls hoot. Ice melts. Cats purr. Dogs bark. Cats fight dogs. Bees hum."
    assert "Cats fight dogs." in lexrank(text).splitlines()


@pytest.fixture
def evaluate(command, tmp_path):
    def write(name, *rows):
        (tmp_path / name).write_text(
            "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows)
        )

    write(
        "gold.jsonl",
        {"id": "x", "document": "A b. C d.", "summary": "a b"},
        {"id": 7, "document": "E f.", "summary": ["e f", "g"]},
    )

    def run(files, *arguments):
        for name, rows in files.items():
            write(name, *rows)
        return command("evaluate", *files, "--references", "gold.jsonl", *arguments)

    return run


def test_ids_lines_seeds_and_a_baseline(evaluate):
    files = {"m-seed1.txt": ["a b", "e f"], "m-seed2.txt": ["a x", "e x"]}
    files["other.jsonl"] = [{"id": "7", "summary": "g"}, {"id": "x", "summary": ""}]
    result = json.loads(evaluate(files, "--baseline", "lead-3", "--json")[1])
    rouge1 = {name: system["metrics"]["rouge1"] for name, system in result["systems"].items()}
    means = {name: score["mean"] for name, score in rouge1.items()}
    assert means == pytest.approx({"lead-3": 250 / 3, "m.txt": 75, "other.jsonl": 50})
    assert rouge1["m.txt"]["seed_deviation"] == pytest.approx(50 / 2**0.5)
    assert rouge1["m.txt"]["difference"]["mean"] == pytest.approx(75 - 250 / 3)
    assert "against baseline" in evaluate(files, "--baseline", "lead-3")[1]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"o.txt": ["a"]}, "1 summaries for 2 references"),
        ({"o.jsonl": [{"id": "x", "summary": "a"}]}, "lacks 1 of the ids, such as 7"),
        ({"o.jsonl": [{"id": n, "summary": "a"} for n in ("x", 7, 8)]}, "no reference for"),
        ({"o.jsonl": [{"id": "x", "summary": "a"}] * 2}, "twice"),
        ({"o.jsonl": [{"id": "x", "error": "the text is empty"}]}, "the text is empty"),
    ],
)
def test_a_mismatch_is_an_error(evaluate, files, message):
    code, _, err = evaluate(files)
    assert code == 2
    assert message in err


def test_rankings(command, tmp_path):
    rows = [{"ranks": {"a": 1, "b": 2}}] * 3 + [{"ranks": {"a": 2, "b": 1}}]
    (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = json.loads(command("evaluate", "--rankings", "r.jsonl", "--json")[1])
    assert result["systems"]["a"] == {"mean_rank": 1.25, "shares": [0.75, 0.25]}
    # Between the systems 0.5 on 1 degree of freedom, within them 1.5 on 6.
    assert result["anova"]["f"] == pytest.approx(2)
    assert result["tukey"][0]["p"] == pytest.approx(result["anova"]["p"], abs=1e-4)
    assert "ANOVA: F = 2.00" in command("evaluate", "--rankings", "r.jsonl")[1]
