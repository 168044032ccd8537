"""A PDF's paragraphs, put together from its lines, without running heads and page numbers."""

import logging
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from nutgraf.documents.limits import MAX_CHARACTERS, MAX_PAGES, require_at_most
from nutgraf.documents.sentences import has_ending, opens_item
from nutgraf.errors import InputError

_LINE = re.compile(
    r"[^\s\ufffe][^\r\n\ufffe]*\ufffe?"
)  # PDFium has U+FFFE for a line's last hyphen
_MARGIN_LINES = 2
_FEWEST_CHARACTERS = 20  # on a page that is more than a picture with a stamp
_PDFIUM = threading.Lock()  # which is not thread-safe

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    right: float
    top: float
    height: float


def read(data: bytes) -> str:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            pages = _pages(pdf)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("the PDF is encrypted; save a copy without its password") from error
        raise InputError("it is damaged, or is not a PDF") from error
    lines = [(line, _column_edge(line, page)) for page in _without_margins(pages) for line in page]
    parts = [line.text for line, _ in lines[:1]]
    for (line, edge), (following, _) in pairwise(lines):
        if line.text.endswith("\ufffe"):
            joint = "" if following.text[0].islower() else "-"
        else:
            joint = " " if _wraps(line, following, edge) else "\n\n"
        parts += joint, following.text
    return "".join(parts).replace("\ufffe", "")


def _pages(pdf: pypdfium2.PdfDocument) -> list[list[Line]]:
    require_at_most(len(pdf), MAX_PAGES, "pages")
    pages, scanned, characters = [], 0, 0
    for page in pdf:
        with closing(page):
            lines = list(_lines(page.get_textpage()))
            own = sum(len(line.text) for line in lines)
            scanned += own < _FEWEST_CHARACTERS and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        pages.append(lines)
        characters += own
        require_at_most(characters, MAX_CHARACTERS, "characters or more")
    if 2 * scanned > len(pages) or not characters:
        raise InputError("the PDF is scanned: its pages have no text. Run OCR on it first")
    if scanned:
        log.warning(
            "%d of a PDF's %d pages are only pictures, and were not read.", scanned, len(pages)
        )
    return pages


def _lines(page: pypdfium2.PdfTextPage) -> Iterator[Line]:
    def box(offset: int) -> tuple[float, ...]:
        index = raw.FPDFText_GetCharIndexFromTextIndex(page, offset)
        return tuple(page.get_charbox(min(max(0, index), page.count_chars() - 1), loose=True))

    text, end, units = page.get_text_range(), 0, 0
    for match in _LINE.finditer(text):
        own = match[0].rstrip()
        first = units + _units(text[end : match.start()])
        units, end = first + _units(own), match.start() + len(own)
        _, bottom, _, top = box((first + units - 1) // 2 + (own[(len(own) - 1) // 2] == " "))
        yield Line(own, box(first)[0], box(units - 1)[2], top, top - bottom)


def _units(text: str) -> int:
    """PDFium counts in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


def _without_margins(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """A line at the top or foot goes if it recurs there, but for its digits, on many pages."""

    def margins(page: list[Line]) -> dict[Line, tuple[str, int]]:
        ordered = sorted(page, key=lambda line: line.top)
        outer = (*ordered[:_MARGIN_LINES], *ordered[-_MARGIN_LINES:])
        return {line: (re.sub(r"\d+", "0", line.text), round(line.top / 4)) for line in outer}

    counts = Counter(form for page in pages for form in set(margins(page).values()))
    least = max(2, len(pages) // 3)
    return [
        [line for line in page if counts[outer.get(line, ("", 0))] < least]
        for page, outer in zip(pages, map(margins, pages), strict=True)
    ]


def _column_edge(line: Line, page: Sequence[Line]) -> float:
    return max(other.right for other in page if abs(other.left - line.left) <= 4 * abs(line.height))


def _wraps(line: Line, following: Line, edge: float) -> bool:
    if opens_item(following.text):
        return False
    if following.text[0].islower() and not has_ending(line.text):
        return True
    letter = (line.right - line.left) / len(line.text)
    is_full = line.right + letter * (len(following.text.split()[0]) + 3) >= edge
    is_same_size = abs(line.height - following.height) < 0.12 * line.height
    is_spaced = line.top - following.top > 1.8 * line.height and has_ending(line.text)
    return is_full and is_same_size and not is_spaced and len(line.text) > 25
