"""Writing a summary that keeps the promises."""

from dataclasses import replace

from nutgraf.decoding.guard import Guard
from nutgraf.decoding.length import UNLIMITED, Budget, LengthLimit
from nutgraf.decoding.settings import SearchSettings
from nutgraf.decoding.transcript import Transcript
from nutgraf.documents.document import count_words, unshouted
from nutgraf.documents.sentences import has_ending
from nutgraf.entities.salience import weigh_sentences
from nutgraf.errors import InputError
from nutgraf.grounding.alignment import Alignment, align
from nutgraf.grounding.checks.form import is_complete
from nutgraf.grounding.source import Source
from nutgraf.grounding.support import Judge, evidence
from nutgraf.options import Options
from nutgraf.summary import Summary, SummarySentence
from nutgraf.writing.generator import Generator
from nutgraf.writing.passages import choose_passages
from nutgraf.writing.records import cited

_TOO_SHORT_TO_SHORTEN = Budget(words=30, characters=400)
_WINDOW = 512  # tokens; the most salient 512 give no worse a summary than 1,024, and sooner
_OPENING_BEAMS, _OPENING_LENGTH = 4, 8
_MIN_TOKENS = 40
_MIN_SHARE = 0.2  # of the passage's tokens, if that is less
_TOKENS_FOR_A_SENTENCE = 60
_WORDS_FOR_A_PASSAGE = 25
_SENTENCES_FOR_A_PASSAGE = 2


def write_guarded(generator: Generator, source: Source, options: Options) -> Summary:
    document = source.document
    text = document.text.strip()
    words = count_words(text)
    asked = Budget(options.max_words or UNLIMITED, len(text), options.sentences or UNLIMITED)
    if (
        _TOO_SHORT_TO_SHORTEN.fits(text)
        and asked.fits(text)
        and len(source.places) <= asked.sentences
    ):
        whole = [
            cited(document, document.sentence_text(i), [i], extracted=True)
            for i in range(len(source.places))
        ]
        return Summary(text, tuple(whole), generator.annotation.entities)
    return _Writer(
        generator, source, options, replace(asked, words=min(asked.words, words))
    ).write()


class _Writer:
    def __init__(
        self, generator: Generator, source: Source, options: Options, budget: Budget
    ) -> None:
        self._generator = generator
        self._document = source.document
        self._options = options
        self._left = budget
        self._judge = Judge(source)
        self._texts = [source.document.sentence_text(i) for i in range(len(source.places))]
        self._salience = weigh_sentences(source.document, generator.annotation.entities)
        self._written: list[SummarySentence] = []
        self._alignments: list[Alignment] = []
        self._dropped = 0

    def write(self) -> Summary:
        backbone = self._generator.backbone
        lengths = [len(backbone.vocabulary.tokens(f" {text}")) or 1 for text in self._texts]
        passages = choose_passages(
            lengths,
            self._salience,
            window=min(_WINDOW, backbone.max_source_tokens) - backbone.vocabulary.overhead,
            most=min(self._left.sentences, max(1, self._left.words // _WORDS_FOR_A_PASSAGE)),
        )
        for index, passage in enumerate(passages):
            share = self._share(len(passages) - index, is_alone=len(passages) == 1)
            self._generate(passage, sum(lengths[sentence] for sentence in passage), share)
        self._add_stand_ins()
        text = " ".join(sentence.text for sentence in self._written)
        return Summary(
            text, tuple(self._written), self._generator.annotation.entities, self._dropped
        )

    def _share(self, passages_left: int, *, is_alone: bool) -> Budget:
        sentences = -(-self._left.sentences // passages_left)
        if not (is_alone or self._options.sentences):
            sentences = _SENTENCES_FOR_A_PASSAGE
        return replace(self._left, words=self._left.words // passages_left, sentences=sentences)

    def _generate(self, passage: list[int], tokens: int, budget: Budget) -> None:
        backbone = self._generator.backbone
        settings = self._settings(tokens, budget)
        end = settings.end_token
        transcript = Transcript(backbone.vocabulary, end)
        constraints = (
            Guard(
                transcript,
                self._judge,
                backbone.vocabulary,
                end_token=end,
                earlier=tuple(self._alignments),
            ),
            LengthLimit(transcript, budget, end_token=end, fills=bool(self._options.sentences)),
        )
        lines = (unshouted(self._texts[index]) for index in passage)
        text = " ".join(line if has_ending(line) else f"{line}." for line in lines)
        generated, gave_up = self._generator.generate(text, settings, constraints)
        self._dropped += gave_up
        for sentence in transcript.sentences(generated):
            # Judged again, so that the promises do not rest on how the search came to stop.
            support = self._judge(sentence, self._alignments)
            if support.objection or not self._left.fits(sentence):
                self._dropped += 1
                break
            self._add(support.alignment, evidence(support.alignment), extracted=False)

    def _settings(self, source_tokens: int, budget: Budget) -> SearchSettings:
        backbone = self._generator.backbone
        own = backbone.settings
        longest = own.max_length
        if self._options.sentences:
            longest = max(longest, _TOKENS_FOR_A_SENTENCE * budget.sentences)
        return replace(
            own,
            beams=self._options.beams or 1,
            # Greedy alone opens with "The" too often, and then with a side issue.
            opening_beams=1 if self._options.beams else _OPENING_BEAMS,
            opening_length=_OPENING_LENGTH,
            min_length=min(own.min_length, _MIN_TOKENS, int(_MIN_SHARE * source_tokens)),
            max_length=min(longest, backbone.max_summary_tokens),
            forces_end=True,
            # Blocking n-grams garbles a name that comes twice. The guard rejects repeats instead.
            no_repeat_ngram=0,
        )

    def _add(self, alignment: Alignment, sentences: list[int], *, extracted: bool) -> None:
        text = alignment.text
        if not extracted and text.split()[0].islower():
            text = text[0].upper() + text[1:]
        self._written.append(cited(self._document, text, sentences, extracted=extracted))
        self._alignments.append(alignment)
        self._left = self._left.after(text)

    def _add_stand_ins(self) -> None:
        """The most salient sentences that fit, until there are as many as were asked for."""
        wanted = self._options.sentences or 1
        if len(self._written) >= wanted:
            return
        used = {sentence for alignment in self._alignments for sentence in evidence(alignment)}
        every = range(len(self._texts))
        # Only a source without any complete sentence, such as a table, is cited by its lines.
        usable = [i for i in every if is_complete(self._texts[i]) and self._salience[i]] or every
        for index in sorted(usable, key=lambda index: -self._salience[index]):
            text = self._texts[index]
            if not has_ending(text) and self._left.fits(f"{text}."):
                text += "."
            is_new = index not in used and all(text != s.text for s in self._written)
            if len(self._written) < wanted and is_new and self._left.fits(text):
                self._add(align(self._judge.source, text), [index], extracted=True)
        if not self._written:
            shortest = min(count_words(self._texts[index]) for index in usable)
            raise InputError(
                f"no supported sentence fits in {self._options.max_words} words; "
                f"a limit of {shortest} would do"
            )
