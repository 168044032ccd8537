"""A summary about given entities or phrases, which names every one of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nutgraf.errors import InputError
from nutgraf.writing.candidate import Candidate
from nutgraf.writing.desk import Desk
from nutgraf.writing.focus import Target

_WINDOW = 256  # tokens; with more, the model drifts to what else the sentences say
_FEWEST_TOKENS = 40  # with fewer, the next sentence is read too
_MIN_TOKENS = 25


def write_focused(desk: Desk, targets: Sequence[Target]) -> None:
    """The sentences must have been weighed."""
    about = sorted({index for target in targets for index in target.about})
    ranked = _ranked(desk, targets)
    if desk.options.extractive:
        first = sorted(desk.extracts(about), key=lambda e: ranked.index(e.evidence[0]))
        rest = first[: max(2, desk.options.sentences or 0)]
    else:
        brief = replace(desk.brief, min_tokens=_MIN_TOKENS)
        drafts = desk.draft(_passage(desk, ranked), brief)
        desk.dropped = drafts.dropped
        first, rest = drafts.sentences, drafts.drafts[0]
    for target in targets:
        if not any(target.is_in(s.alignment.terms) for s in desk.manuscript.sentences):
            _name(desk, target, first)
    for sentence in rest:
        if set(sentence.evidence).intersection(about):
            desk.manuscript.offer_if_new(sentence)
    desk.stand_in(about, desk.options.sentences or 1)


def _name(desk: Desk, target: Target, written: Sequence[Candidate]) -> None:
    """By a sentence at hand, or else by one written for it alone, or else by a stand-in."""

    def naming(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        return (c for c in candidates if target.is_in(c.alignment.terms))

    manuscript = desk.manuscript
    if any(map(manuscript.offer, naming(written))):
        return
    ranked = desk.ranked(target.naming)
    if not desk.options.extractive and manuscript.left.sentences:
        brief = replace(desk.brief, budget=manuscript.left, fills=False, is_diverse=True)
        drafts = desk.draft(sorted(ranked[:2]), replace(brief, beams=None, min_tokens=0))
        if any(map(manuscript.offer, naming(drafts.sentences))):
            return
    extracts = [*desk.extracts(ranked), *(Candidate.extract(desk.source, i) for i in ranked)]
    bare = (Candidate.extract(desk.source, index, with_stop=False) for index in ranked)
    if not any(map(manuscript.offer, (*extracts, *bare))):
        if not manuscript.sentences:
            raise desk.nothing_fits(extracts)
        raise InputError(
            f"the summary has no room to name {target.name!r} too; allow more words or sentences"
        )


def _ranked(desk: Desk, targets: Sequence[Target]) -> list[int]:
    """Each target's best sentence, then the others by how many targets they are about."""

    def merit(index: int) -> tuple[float, float]:
        count = sum((index in t.naming) + (index in t.about) for t in targets)
        return count * bool(desk.salience[index]), desk.salience[index]

    about = sorted({index for target in targets for index in target.about})
    best = [max(sorted(target.naming), key=merit) for target in targets]
    return list(dict.fromkeys([*best, *sorted(about, key=merit, reverse=True)]))


def _passage(desk: Desk, ranked: list[int]) -> list[int]:
    window = max(_WINDOW, 64 * len(desk.options.focus), 80 * (desk.options.sentences or 0))
    passage = desk.passage(ranked, window)
    is_thin = sum(desk.lengths[index] for index in passage) < _FEWEST_TOKENS
    return (
        [*passage, passage[-1] + 1] if is_thin and desk.salience.get(passage[-1] + 1) else passage
    )
