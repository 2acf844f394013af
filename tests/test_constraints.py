"""The constraints on boundaries hold whatever the network says, unless the treebank contradicts them."""

import numpy as np
import pytest
import toy
from helpers import featurizer_for, learn_tokenizer, random_network

from ud_research.corpus.sentence import Sentence, Word
from ud_research.inference.boundaries import FREE, NOTHING, TOKEN, decode_words
from ud_research.inference.parser import Parser
from ud_research.inputs.conventions import Conventions
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.tokenization.normalization import PUNCTUATION, Normalizer
from ud_research.tokenization.variants import variant_map

PRONOUN = {"upos": "PRON", "feats": "PronType=Prs"}


def sentence(text):
    """Words are parted by a space or by `+`. Those in angle brackets are personal pronouns."""
    words = []
    for token in text.split():
        for form in token.split("+"):
            tags = PRONOUN if form[0] == "<" else {"upos": "NOUN" if form.isalnum() else "PUNCT"}
            words.append(Word(len(words) + 1, form.strip("<>"), head=int(bool(words)), misc="SpaceAfter=No", **tags))
        words[-1].misc = "_"
    return Sentence(words)


TREEBANK = [
    *toy.sentences(20),
    *map(sentence, ["Parle+<-t-il> de l'+art+?", "Dis+<-moi> <le> rendez-vous+.", "Dort+<-elle> puis <nous> , <il>+?"]),
    *map(sentence, ['Un " article " du professeur+...', "Un chapitre - viens+!"]),
]


@pytest.fixture(scope="module")
def learn(tmp_path_factory):
    tokenizer = learn_tokenizer(tmp_path_factory.mktemp("pieces"), [s.text for s in TREEBANK], "char")

    def parser(sentences):
        """Its network puts a boundary wherever it may, or only at spaces, or nowhere."""
        featurizer = featurizer_for(sentences, tokenizer, variant_map("".join(s.text for s in sentences)))
        network = random_network(featurizer, 0)

        def parse(text, gap=NOTHING, start=None):
            def score(part, *inputs):
                scores = network.score(part, *inputs)
                if part == "gaps":
                    return np.eye(scores.shape[1], dtype=np.float32)[[gap] * len(scores)]
                return np.full_like(scores, start or -30) if part == "starts" else scores

            return Parser(featurizer, network.tasks.values(), score)(text)

        featurizer.vocabulary.spaced_words = False
        return parse

    return parser


@pytest.fixture(scope="module")
def parse(learn):
    return learn(TREEBANK)


def shown(document):
    return " ‖ ".join(" ".join(word.form for word in sentence) for sentence in document)


@pytest.mark.parametrize(
    "expected",
    [
        "--+Vous partez+?",
        "-+Merci !",
        "Bravo+👍🏽+👩\u200d👩\u200d👧",
        "12,50+€ et $+3.5",
        "(+oui+)+,+«+non+»",
        "Viendra+-t-il demain ? ‖ Parle+-t-elle+?",
        "Prix+:+20 , oui+:+non",
        "du village+. et du vill.",
        "Es+-tu là ?",
        "Donne+-le+-moi , viens+-tu , DIS+-NOUS",
        "un rendez-vous , une start-up",
        "arrivé+.+‖+Les voyageurs",
        "Il rêve+… ‖ Le chat parle+! ‖ Les ports",
        "Il dit : « Je parle+! » ‖ Puis il sort",
    ],
)
def test_marks_and_clitics_stand_apart(parse, expected):
    text = expected.replace(" ‖", "").replace("‖", "").replace("+", "")
    assert shown(parse(text)) == expected.replace("+", " ")


@pytest.mark.parametrize(
    "whole",
    [
        "https://www.exemple.org/agenda?mois=mai&an=2024#haut",
        "www.exemple.org/wiki/Été_(saison)",
        "claire.martin+ud@exemple.co.uk",
        "@marie_dupont",
        "#Paris2024",
        "#東京",
        "exemple.fr",
    ],
)
def test_an_address_is_one_word(parse, whole):
    for gap in (NOTHING, TOKEN):
        document = parse(f"Voir ({whole}), ou {whole}. Fin", gap, start=30)
        assert [word.form for word in document.words].count(whole) == 2


def test_a_mark_within_a_word_is_not_left_on_one_half():
    normalized, vocabulary = Normalizer({})(["dit-il déjà-vu"]), Vocabulary(conventions=Conventions(forms=["-il"]))
    scores = np.tile(np.float32([1, 0, 0, 0]), (normalized.visible.sum(), 1))
    scores[np.flatnonzero(normalized.classes[normalized.visible] == PUNCTUATION) - 1, TOKEN] = 5
    words = decode_words(normalized, scores, vocabulary, np.full(len(normalized.text), FREE))
    assert words.forms == ["dit", "-il", "déjà", "-", "vu"]


def test_a_treebank_s_own_habits_win(learn):
    glued = learn([*TREEBANK, *(sentence(f"Il a {number}€ et ‹Yahoo›") for number in (1, 23, 456))])
    assert shown(glued("7€ 7$ ‹Yahoo› ‹Non")) == "7€ 7 $ ‹Yahoo› ‹ Non"
    closers = learn([*TREEBANK, *[sentence(") Il sort+.")] * 5])
    assert "! ‖ )" in shown(closers("Il parle peu!) Rien", start=30))


@pytest.mark.parametrize(
    "text",
    [
        'Il dit+: "+Je sors+.+" ‖ Puis',
        'Il dit+: " Je sors+. " ‖ " Puis "',
        "Il dit : « Je sors+. » ‖ Puis",
        "Er sagt+: »+Ja+!+« ‖ „+Nein+?+“ ‖ Dann",
        "Il sort (+vite+.+) ‖ (+Puis",
        "Super ! 👍 ‖ Merci",
    ],
)
def test_a_closing_mark_ends_its_sentence(parse, text):
    """Also where the network would start a sentence at every word."""
    found = shown(parse(text.replace(" ‖", "").replace("+", ""), start=30))
    for before, after in zip(
        text.replace("+", " ").split(" ‖ "), text.replace("+", " ").split(" ‖ ")[1:], strict=False
    ):
        assert " ".join([*before.split()[-2:], "‖", after.split()[0]]) in found
    assert all(any(map(str.isalpha, own)) for own in found.split("‖"))


@pytest.mark.parametrize(
    "part",
    [
        "Dr. Martin",
        "art. 5",
        "p. ex. dans",
        "J. K. Rowling",
        "J.-P. Dupont",
        "chap. IV",
        "cf. Hugo",
        "p. ex. Paris",
        "e.g. Rome",
    ],
)
def test_an_abbreviation_keeps_its_stop_and_ends_no_sentence(parse, part):
    assert part in shown(parse(f"Voir {part}", start=30))


def test_other_stops_may_end_sentences(parse):
    for text in (
        "du port. Martin",
        "du village. 5 chats",
        "le plan B. Le chat",
        "de 5 km. Martin",
        "à a@b.fr. Martin",
    ):
        assert ". ‖ " in shown(parse(text, start=30))


def test_a_number_or_bullet_opens_its_item(parse):
    assert shown(parse("1. Lavez les légumes\n2. Coupez les oignons")) == "1. Lavez les légumes ‖ 2. Coupez les oignons"
    assert shown(parse("Il faut :\n•sel\n• lait", start=30)).endswith(": ‖ • sel ‖ • lait")
    assert shown(parse("1. Lavez\n2) Coupez", TOKEN, start=30)) == "1 . L a v e z ‖ 2 ) C o u p e z"


def test_no_sentence_starts_within_a_name_or_unmarked_in_lower_case(parse):
    assert (
        shown(parse("Fernando Torres parle - du port Le chat", start=30)) == "Fernando Torres parle - du port ‖ Le chat"
    )


def test_marks_alone_are_no_sentence_beside_another(parse):
    assert shown(parse("... Oui ! - * Non ! -", start=30)) == "... Oui ! ‖ - * Non ! -"


def test_no_sentence_starts_inside_an_aside(parse):
    assert "( en mai ! Le soir ) ‖" in shown(parse("Il parle (en mai ! Le soir) ici", start=30))


def test_a_short_line_is_evidence_of_a_sentence_end(parse):
    assert [len(parse(f"Titre{gap}Le", start=-7)) for gap in "\n "] == [2, 1]
    assert len(parse("Titre\nLe", start=-30)) == 1
