"""Markup in a text: the model reads the text without it, and it comes back in MISC."""

import html
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import regex

from ud_research.corpus.sentence import Sentence
from ud_research.corpus.spacing import escape, spacing_of, with_item
from ud_research.errors import InputError
from ud_research.tokenization.line_breaks import UNSPACED

LONGEST = 100_000  # characters in one piece of markup
_BLOCKS = "p|div|h[1-6]|li|d[dt]|t[dhr]|blockquote|pre|title|caption|section|article|head|item|cell|lg|ab"
# A named group says what a piece of markup stands for. Any other stands for nothing.
_TAGS = (
    rf"(?si)<!--.{{0,{LONGEST}}}?-->|<(script|style|teiHeader)\b[^<>]*+(?<!/)>.{{0,{LONGEST}}}?</\1>|<!\[CDATA\[|\]\]>"
    rf"|(?P<paragraph></?(?:{_BLOCKS})(?:\s[^<>]*+)?>)|(?P<line><br\b[^<>]*+>|</l>)"
    r"|(?P<space><[lpc]b(?=[\s/>])(?![^<>]*break=.no)[^<>]*+>)|<[/?!]?\p{L}[^<>]*+>|(?P<entity>&#?\w{1,32};)"
)
_KANRIPO = r"(?m)^\ufeff?#.*|^\*+ |<(?:pb|md):[^<>]*+>|¶|/(?<=\([^()\n]*/)|(?P<glyph>&KR\d+;)"
_NAMED = {"tags": _TAGS, "kanripo": _KANRIPO}
_MISSING_GLYPH = "〓"
_CHARACTERS = ("entity", "glyph")
_BLANKS = regex.compile(r"[ \t]*")
_LINE_START = regex.compile(r"(?r)(?<![^\n\ufeff])[ \t]*")
_LINE_END = regex.compile(r"[ \t]*\r?\n")
_NEEDS_NO_SPACE = regex.compile(rf"\s|{UNSPACED}")


def markup_pattern(markup: str) -> regex.Pattern[str]:
    """For `tags`, `kanripo` or a regular expression."""
    if markup.isascii() and markup.isalpha() and markup not in _NAMED:
        raise InputError(f"Unknown markup {markup!r}: give {', '.join(_NAMED)} or a regular expression.")
    try:
        return regex.compile(_NAMED.get(markup, markup), regex.MULTILINE)
    except regex.error as error:
        raise InputError(f"The markup {markup!r} is not a regular expression: {error}") from error


class _Cut(NamedTuple):
    place: int  # in the text that is read
    read: str
    typed: str


class MarkedText:
    """One text. `plain` gives what to parse, and `restore` then takes each of its sentences in order."""

    def __init__(self, pattern: regex.Pattern[str] | None, by_line: bool) -> None:
        self._pattern, self._by_line = pattern, by_line
        self._cuts: deque[_Cut] = deque()
        self._shift = self._line_shift = 0

    def plain(self, chunks: Iterable[str]) -> Iterator[str]:
        if not self._pattern:
            yield from chunks
            return
        text, done, place = "", 0, 0
        for chunk in chain(chunks, [None]):
            text += chunk or ""
            if chunk is not None and len(text) - done < 3 * LONGEST:
                continue
            until, parts = len(text) - 2 * LONGEST * (chunk is not None), list[str]()
            for start, end, read in self._found(self._pattern, text, done, until):
                place += start - done
                self._cuts.append(_Cut(place, read, text[start:end]))
                parts += text[done:start], read
                place, done = place + len(read), end
            parts.append(text[done:until])
            place, done = place + len(parts[-1]), max(done, until)
            yield "".join(parts)
            text, done = text[max(0, done - LONGEST) :], min(done, LONGEST)

    def _found(self, pattern: regex.Pattern[str], text: str, first: int, until: int) -> Iterator[tuple[int, int, str]]:
        """Each stretch of markup that starts before `until`, and what is read in its place."""
        run: list[regex.Match[str]] = []
        for match in chain((match for match in pattern.finditer(text, first) if match[0]), [None]):
            is_character = match is not None and match.lastgroup in _CHARACTERS
            if run and (not match or is_character or not _BLANKS.fullmatch(text, run[-1].end(), match.start())):
                yield self._stretch(text, first, run)
                run = []
            if not match or (match.start() >= until and not run):
                return
            if not is_character:
                run.append(match)
            elif len(read := _MISSING_GLYPH if match.lastgroup == "glyph" else html.unescape(match[0])) == 1:
                yield *match.span(), read

    def _stretch(self, text: str, first: int, run: list[regex.Match[str]]) -> tuple[int, int, str]:
        """For pieces of markup with at most spaces between them. A line that holds nothing else goes with them."""
        start, end, kinds = run[0].start(), run[-1].end(), {match.lastgroup for match in run}
        indent, rest = _LINE_START.match(text, 0, start), _LINE_END.match(text, end)
        is_paragraph = "paragraph" in kinds and not self._by_line
        if indent and rest:
            return max(first, indent.start()), rest.end(), "\n" * is_paragraph
        if is_paragraph:
            return start, end, "\n\n" * (0 < start < end < len(text))
        is_broken = "line" in kinds or ("space" in kinds and text[start - 1 : start] == "-")
        if is_broken and not (indent or rest or self._by_line):
            return start, end, "\n"
        parts_words = not kinds.isdisjoint(("paragraph", "line", "space"))
        is_joined = not _NEEDS_NO_SPACE.search(text[start - 1 : start] + text[end : end + 1])
        holds_space = sum(len(match[0]) for match in run) < end - start
        return start, end, " " * (holds_space or (parts_words and is_joined and 0 < start < end < len(text)))

    def restore(self, sentence: Sentence) -> Sentence:
        """Its offsets and line then count the markup too."""
        if not self._pattern:
            return sentence
        for token, words in sentence.tokens():
            (before, form, after), start, end = spacing_of(token), words[0].start or 0, words[0].end or 0
            typed = {"MarkupBefore": self._typed(before, start - len(before), True)}
            first = start + self._shift
            if words[0].id == 1 and sentence.origin:
                sentence.origin = sentence.origin._replace(line=sentence.origin.line + self._line_shift)
            typed["MarkupInToken"] = self._typed(form, start, False)
            for word in words:
                word.start, word.end = first, end + self._shift
            typed["MarkupAfter"] = self._typed(after, end, True)
            for key, value in typed.items():
                if value:
                    token.misc = with_item(token.misc, f"{key}={escape(value)}")
        return sentence

    def _typed(self, read: str, place: int, is_gap: bool) -> str:
        """What was typed for the text `read` at `place`, if it holds markup. A gap takes the markup at its end too."""
        parts, done, end = list[str](), 0, place + len(read)
        while self._cuts and (self._cuts[0].place < end or (is_gap and self._cuts[0][:2] == (end, ""))):
            cut = self._cuts.popleft()
            parts += read[done : max(0, cut.place - place)], cut.typed
            done = max(0, cut.place - place) + len(cut.read)
            self._shift += len(cut.typed) - len(cut.read)
            self._line_shift += cut.typed.count("\n") - cut.read.count("\n")
        return "".join(parts) + read[done:] if parts else ""
