"""ROUGE-1, ROUGE-2 and length, and tables of paired differences."""

from collections.abc import Iterable, Mapping

import numpy as np
from rouge_score.rouge_scorer import RougeScorer

from nutgraf.evaluation.rouge import Rouge
from nutgraf.evaluation.significance import interval, paired_p_value, resampled_means

_SCORER = RougeScorer(["rouge1", "rouge2"], tokenizer=Rouge())


def scores(summaries: Iterable[str], references: Iterable[str]) -> np.ndarray:
    """(rows, 3): ROUGE-1, ROUGE-2 and words."""
    return np.array(
        [
            [*(100 * s.fmeasure for s in _SCORER.score(wanted, text).values()), len(text.split())]
            for text, wanted in zip(summaries, references, strict=True)
        ]
    )


def difference(values: np.ndarray, *, with_p: bool = False) -> str:
    means = resampled_means(values)
    p = f", p = {paired_p_value(values, means):.4f}" if with_p else ""
    return "{:+.2f} ({:+.2f}, {:+.2f}){}".format(values.mean(), *interval(means), p)


def print_table(title: str, systems: Mapping[str, np.ndarray]) -> None:
    """Each system against the first."""
    base = next(iter(systems.values()))
    print(f"\n{title}, {len(base)} summaries\n")
    print("| System | ROUGE-1 / 2 | Words | ROUGE-1 difference | ROUGE-2 difference |")
    print("|---" * 5 + "|")
    for name, own in systems.items():
        gains = [
            "" if own is base else difference((own - base)[:, column], with_p=not column)
            for column in (0, 1)
        ]
        print("| {} | {:.2f} / {:.2f} | {:.0f} | {} | {} |".format(name, *own.mean(axis=0), *gains))
