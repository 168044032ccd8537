"""A web page's main content, without its menus, comments and footers."""

from nutgraf.documents.files import decode
from nutgraf.errors import InputError
from nutgraf.extras import require_extra


def read(data: bytes) -> str:
    require_extra("html", "reading HTML")
    import trafilatura

    text = trafilatura.extract(decode(data), include_comments=False)
    if not text:
        raise InputError("the page has no main text; one that a script fills must be saved whole")
    lines = (line.strip() for line in text.splitlines())
    # An empty line keeps a heading or a table's row from being read as part of the next sentence.
    return "\n\n".join(filter(None, map(_without_bars, lines)))


def _without_bars(line: str) -> str:
    return line.strip("|- ").replace(" | ", "\t") if line.endswith("|") else line
