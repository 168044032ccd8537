"""A text that one passage can stand for, such as a news article."""

from nutgraf.writing.desk import Desk
from nutgraf.writing.gist import Gist
from nutgraf.writing.importance import Importance
from nutgraf.writing.reranking import Pool, best_manuscript

_EXTRACTS, _ENOUGH_WORDS = 3, 40  # an extractive summary stops at either
_QUICK_WINDOW = 384  # tokens


def write_short(desk: Desk) -> None:
    whole = range(len(desk.source.places))
    importance = Importance(desk.source, whole)
    desk.salience = importance.sentences
    if desk.options.extractive:
        _extract(desk, importance)
    else:
        drafts = desk.draft(_passage(desk, whole), desk.brief)
        if desk.brief.is_diverse and drafts.sentences:
            pool = Pool(drafts.drafts, importance)
            desk.manuscript = best_manuscript(pool, desk.judge, desk.brief)
        else:
            desk.dropped = drafts.dropped + (not all(map(desk.manuscript.offer, drafts.drafts[0])))
    desk.stand_in(whole, desk.options.sentences or 1)


def _passage(desk: Desk, whole: range) -> list[int]:
    """One draft of the usual length needs less of the text than several, or a longer one."""
    options, ranked = desk.options, desk.ranked(whole)
    if desk.brief.is_diverse or options.sentences or "min_length" in options.search:
        return desk.passage(ranked)
    # The opening says who and what the later sentences are about.
    opening = next((index for index in whole if desk.salience[index]), ranked[0])
    return desk.passage(dict.fromkeys([ranked[0], opening, *ranked]), _QUICK_WINDOW)


def _extract(desk: Desk, importance: Importance) -> None:
    manuscript, gist = desk.manuscript, Gist(importance.words)
    for extract in gist.best_first(desk.extracts(importance.section), desk.salience_of):
        if manuscript.offer_if_new(extract):
            gist.add(extract)
        words = sum(sentence.words for sentence in manuscript.sentences)
        is_enough = len(manuscript.sentences) == _EXTRACTS or words >= _ENOUGH_WORDS
        if is_enough and not desk.options.sentences:
            break
