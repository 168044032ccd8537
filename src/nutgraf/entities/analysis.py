"""From a document to its weighed entities."""

from nutgraf.documents.document import Document
from nutgraf.entities.coreference import group_mentions
from nutgraf.entities.entity import Entity
from nutgraf.entities.quantities import find_numeric_mentions
from nutgraf.entities.salience import weigh_entities
from nutgraf.entities.tagger import Tagger


def find_entities(document: Document, tagger: Tagger, *, threads: int) -> list[Entity]:
    """Heaviest first."""
    names = tagger.find_names(document, threads=threads)
    in_names = {offset for name in names for offset in range(name.start, name.end)}
    numbers = [m for m in find_numeric_mentions(document.text) if m.start not in in_names]
    return weigh_entities(document, group_mentions(document.text, names + numbers))
