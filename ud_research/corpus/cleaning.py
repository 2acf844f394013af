"""Mending the typing errors that a treebank marks, after Kanayama and Ohko (2022)."""

import re
from collections import Counter
from copy import deepcopy

from ud_research.corpus.editing import without_word
from ud_research.corpus.sentence import Multiword, Sentence, Token, Word, items, joined, values_by_key

_FORM, _SPACE = "CorrectForm", "CorrectSpaceAfter=Yes"
_SPACING = ("SpaceAfter=", "SpacesAfter=", "CorrectSpaceAfter=")
_PART_TAGS = ("GW", "AFX")  # EWT's XPOS for the first part of a split word, whose last part has the word's own
_CORRECT_FEATURE = re.compile(r"Correct(?!Form=|SpaceAfter=)([A-Z][\w\[\]]*=.+)")


class Cleaner:
    """Cleans sentences, and counts each mark that it meets by what became of it."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def __call__(self, given: Sentence) -> Sentence:
        if "Correct" not in (text := str(given)) and "\tgoeswith" not in text:
            return given
        sentence = deepcopy(given)
        self._add_spaces(sentence)
        merged, left = self._splits(sentence)
        self._correct_forms(sentence, merged, left)
        for head in sorted(merged, reverse=True):
            sentence = _merged(sentence, head, merged[head])
        if sentence.text != given.text:
            sentence.comments = [
                f"# text = {sentence.text}" if re.match(r"#\s*text\s*=", line) else line for line in sentence.comments
            ]
        return sentence

    def _add_spaces(self, sentence: Sentence) -> None:
        for token, words in sentence.tokens():
            if _SPACE in items(token.misc) + items(words[-1].misc):
                for own in (token, words[-1]):
                    own.misc = joined(item for item in items(own.misc) if item not in (_SPACE, "SpaceAfter=No"))
                self.counts[f"{_SPACE}: space added"] += 1
            for word in words:
                if _SPACE in items(word.misc):
                    self.counts[f"{_SPACE}: left, inside a multiword token"] += 1

    def _splits(self, sentence: Sentence) -> tuple[dict[int, bool], set[int]]:
        """The first words of the splits to merge, with whether each has a CorrectForm; and the words of the others."""
        parts: dict[int, list[Word]] = {}
        for word in sentence:
            if word.deprel == "goeswith" and word.head:
                parts.setdefault(word.head, []).append(word)
        in_contraction = {w.id for token, words in sentence.tokens() if not _spells(token, words) for w in words}
        merged, left = {}, set()
        for number, rest in parts.items():
            head, tail = sentence.words[number - 1], rest[0]
            if len(rest) > 1 or tail.id in parts or head.deprel == "goeswith":
                outcome = "left, of three or more parts"
            elif "ADD" in (head.xpos, tail.xpos):
                outcome = "left, an address (XPOS ADD)"
            elif tail.id != number + 1 or in_contraction & {number, tail.id}:
                outcome = "left, not two neighbouring stretches of text"
            else:
                outcome, merged[number] = "two words merged", bool(_correct_form(head.misc))
            if number not in merged:
                left |= {number, *(word.id for word in rest)}
            self.counts[f"goeswith: {outcome}"] += 1
        return merged, left

    def _correct_forms(self, sentence: Sentence, merged: dict[int, bool], left: set[int]) -> None:
        for token, words in sentence.tokens():
            was_spelt, before = _spells(token, words), token.form
            for word in words:
                if merged.get(word.id - 1) and _FORM in word.misc:
                    self.counts[f"{_FORM}: dropped, as the first part's stands for the whole word"] += 1
                elif word.id not in left:
                    self._correct(word, "applied to a merged word" if word.id in merged else "applied to a word")
                elif _FORM in word.misc:
                    self.counts[f"{_FORM}: left, on a split that is not merged"] += 1
            if isinstance(token, Multiword) and not self._correct(token, "applied to a multiword token") and was_spelt:
                token.form = "".join(word.form for word in words)
                token.feats = token.feats if token.form == before else _without_typo(token.feats)
        for lines in sentence.empty_nodes.values():
            for index, line in enumerate(lines):
                columns = line.split("\t")
                node = Word(0, columns[1], feats=columns[5], misc=columns[9])
                self._correct(node, "applied to an empty node")
                columns[1], columns[5], columns[9] = node.form, node.feats, node.misc
                lines[index] = "\t".join(columns)

    def _correct(self, token: Token, outcome: str) -> bool:
        """With the form go the features that are corrected beside it, such as CorrectNumber."""
        if f"{_FORM}=" not in token.misc:
            return False
        if not (form := _correct_form(token.misc)):
            self.counts[f"{_FORM}: left, no word or several"] += 1
            return False
        features = [found[1] for item in items(token.misc) if (found := _CORRECT_FEATURE.fullmatch(item))]
        by_name = {item.partition("=")[0]: item for item in items(_without_typo(token.feats)) + features}
        token.form, token.feats = form, joined(sorted(by_name.values(), key=str.lower))
        token.misc = joined(i for i in items(token.misc) if not (i.startswith(_FORM) or _CORRECT_FEATURE.fullmatch(i)))
        self.counts[f"{_FORM}: {outcome}"] += 1
        return True


def _correct_form(misc: str) -> str | None:
    form = values_by_key(misc).get(_FORM, "")
    return form if form != "_" and form.split() == [form] else None


def _spells(token: Token, words: list[Word]) -> bool:
    return token.form == "".join(word.form for word in words)


def _without_typo(feats: str) -> str:
    return joined(item for item in items(feats) if item != "Typo=Yes")


def _merged(sentence: Sentence, number: int, head_is_whole: bool) -> Sentence:
    """With word `number` and the next as one word, and their tokens as one token."""
    head, tail = sentence.words[number - 1 : number + 1]
    tokens = [(token, words) for token, words in sentence.tokens() if words[0].id <= tail.id and words[-1].id >= number]
    (first, opening), (last, closing) = tokens[0], tokens[-1]
    spacing = [item for item in items(last.misc) if item.startswith(_SPACING)]
    head.form += "" if head_is_whole else tail.form
    head.feats = _without_typo(head.feats)
    head.xpos = tail.xpos if head.xpos in _PART_TAGS else head.xpos
    head.misc = joined(item for item in items(head.misc) if not item.startswith(_SPACING))
    sentence.multiwords = [token for token in sentence.multiwords if token is not first and token is not last]
    words = [word for word in sentence.words[opening[0].id - 1 : closing[-1].id] if word is not tail]
    if len(words) > 1:
        token = Multiword(opening[0].id, closing[-1].id, "".join(word.form for word in words), joined(spacing))
        sentence.multiwords = sorted([*sentence.multiwords, token], key=lambda token: token.first)
    else:
        head.misc = joined(items(head.misc) + spacing)
    return without_word(sentence, tail.id, number)
