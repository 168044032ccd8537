"""ROUGE against CTranslate2 with the checkpoint's settings, with paired bootstrap intervals."""

import numpy as np
from corpus import Row
from rouge_score.rouge_scorer import RougeScorer
from systems import outputs, parser, print_setup

METRICS = ["rouge1", "rouge2"]


def scores(rows: list[Row]) -> np.ndarray:
    """(rows, metrics and length)."""
    scorer = RougeScorer(METRICS, use_stemmer=True)
    scored = [scorer.score(row["reference"], row["summary"]) for row in rows]
    f1 = [[100 * score[metric].fmeasure for metric in METRICS] for score in scored]
    return np.column_stack([f1, [len(row["summary"].split()) for row in rows]])


def interval(differences: np.ndarray) -> str:
    samples = np.random.default_rng(0).choice(differences, (10_000, len(differences))).mean(axis=1)
    low, high = np.percentile(samples, [2.5, 97.5])
    return f"{differences.mean():+.2f} ({low:+.2f}, {high:+.2f})"


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", default="test")
    args = arguments.parse_args()
    print_setup()
    sets = {
        name: [
            scores(outputs(system, args.data, args.work, f"{name}/{args.split}"))
            for system in ("nutgraf", "peer")
        ]
        for name in ("cnn", "dailymail")
    }
    sets["pooled"] = [np.vstack(parts) for parts in zip(*sets.values(), strict=True)]
    print(
        "| Set | Articles | nutgraf | Peer | ROUGE-1 difference | ROUGE-2 difference |\n"
        + "|---" * 6
        + "|"
    )
    for name, (ours, theirs) in sets.items():
        means = ["{:.2f} / {:.2f}, {:.0f} words".format(*s.mean(axis=0)) for s in (ours, theirs)]
        differences = [interval((ours - theirs)[:, column]) for column in range(len(METRICS))]
        print("|", " | ".join([name, str(len(ours)), *means, *differences]), "|")


if __name__ == "__main__":
    main()
