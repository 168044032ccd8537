"""A text that one passage can stand for, such as a news article."""

from nutgraf.writing.desk import Desk
from nutgraf.writing.gist import Gist
from nutgraf.writing.importance import Importance
from nutgraf.writing.reranking import Pool, best_manuscript

_EXTRACTS, _ENOUGH_WORDS = 3, 40  # an extractive summary stops at either


def write_short(desk: Desk) -> None:
    whole = range(len(desk.source.places))
    importance = Importance(desk.source, whole)
    desk.salience = importance.sentences
    if desk.options.extractive:
        _extract(desk, importance)
    else:
        drafts = desk.draft(desk.passage(desk.ranked(whole)), desk.brief)
        if desk.brief.is_diverse and drafts.sentences:
            pool = Pool(drafts.drafts, importance)
            desk.manuscript = best_manuscript(pool, desk.judge, desk.brief)
        else:
            desk.dropped = drafts.dropped + (not all(map(desk.manuscript.offer, drafts.drafts[0])))
    desk.stand_in(whole, desk.options.sentences or 1)


def _extract(desk: Desk, importance: Importance) -> None:
    manuscript, gist = desk.manuscript, Gist(importance.words)
    for extract in gist.best_first(desk.extracts(importance.section), desk.salience_of):
        if manuscript.offer_if_new(extract):
            gist.add(extract)
        words = sum(sentence.words for sentence in manuscript.sentences)
        is_enough = len(manuscript.sentences) == _EXTRACTS or words >= _ENOUGH_WORDS
        if is_enough and not desk.options.sentences:
            break
