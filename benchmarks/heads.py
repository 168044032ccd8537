"""What each shipped head does to ROUGE on the validation articles, which choose the default."""

from scoring import print_table, scores
from systems import Bench, EncodingOnce, on_cores, parser, summarizer

from nutgraf import Summarizer
from nutgraf.model.shipped_heads import SHIPPED_HEADS, load_shipped_heads
from nutgraf.options import Options


def main() -> None:
    args = parser(__doc__).parse_args()
    bench, backbone = Bench(args.data, args.work), EncodingOnce(summarizer().backbone)
    variants = {
        name or "no head": Summarizer(
            backbone,
            summarizer().linker,
            heads=load_shipped_heads([name] if name else [], backbone),
        )
        for name in ("", *SHIPPED_HEADS)
    }

    def summarize(row, threads):
        options = Options()
        return {
            name: s.read(row["annotation"], options, threads).summarize().text
            for name, s in variants.items()
        }

    rows, found = [], []
    for name in ("cnn/validation", "dailymail/validation"):
        own = bench.linked(name)
        rows += own
        found += bench.stored("heads", name, own, on_cores(summarize))
    references = [row["summary"] for row in rows]
    print_table(
        "validation", {name: scores((f[name] for f in found), references) for name in variants}
    )


if __name__ == "__main__":
    main()
