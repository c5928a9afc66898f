"""What a reader is shown, the one plain rule beside it, and the choice of its language."""

import random

import pytest
from tokenizers import Tokenizer

from tests.support.lists import WORDS
from training.written import blocks
from twopass.evidence.neural.catalogue import ENCODER, ENGLISH_READER, MULTILINGUAL_READER
from twopass.evidence.neural.hub import folder_of
from twopass.evidence.neural.networks import OnnxModel
from twopass.evidence.neural.tokenizing import UnigramTokenizer
from twopass.evidence.reading.windows import SEPARATOR, SIDE, START, differing_passages, windows
from twopass.evidence.reading.words import WordComparison
from twopass.evidence.text.spelling import is_english
from twopass.evidence.text.values import differing_values, values_in


def tokenize(text):
    return [3 + WORDS.index(word.strip(".")) for word in text.split()]


@pytest.mark.parametrize("lengths", [(1, 1), (SIDE, SIDE), (SIDE + 1, 3), (20, 700), (400, 401)])
def test_the_windows_hold_every_token_of_both_texts(lengths):
    words = random.Random(0).sample(WORDS, sum(lengths))
    one, other = " ".join(words[: lengths[0]]), " ".join(words[lengths[0] :])
    found = windows(one, other, tokenize)
    assert {token for window in found for token in window} == {1, 2, *tokenize(one), *tokenize(other)}
    assert max(map(len, found)) <= 2 * SIDE + 3


def test_shared_passages_are_set_aside_but_for_the_opening():
    one, other = (f"Crash report\nSent from the app. {error}. Please help." for error in ("Disk full", "No access"))
    assert differing_passages(one, other) == ("Crash report\nDisk full.", "Crash report\nNo access.")


@pytest.mark.parametrize(
    "pair",
    [
        ("pros:\nPrice\ncons:\nSize", "pros:\nSize\ncons:\nPrice"),
        ("Plan.\nDo not do these:\nDelete backups", "Plan.\nDelete backups\nDo not do these:"),
    ],
)
def test_texts_with_a_moved_passage_are_read_whole(pair):
    assert differing_passages(*pair) == pair


def test_a_passage_that_differs_keeps_its_label():
    one, other = "Firewall\nAllow:\nssh\nweb\nDeny:\nftp", "Firewall\nAllow:\nweb\nDeny:\nSSH access\nftp"
    assert differing_passages(one, other) == ("Firewall\nAllow:\nssh\nDeny:", "Firewall\nAllow:\nDeny:\nSSH access")


def test_letters_that_the_vocabulary_lacks_are_still_told_apart(models):
    network = OnnxModel(ENGLISH_READER, folder_of(ENGLISH_READER, None, 0))
    assert network.tokenize("Label it 鮭") != network.tokenize("Label it 鯖")


@pytest.mark.parametrize("model", [ENCODER, ENGLISH_READER, MULTILINGUAL_READER], ids=lambda model: model.graph)
def test_texts_get_the_tokens_that_the_model_s_own_tokenizer_gives(models, model):
    path, chance = folder_of(model, None, 0) / model.tokenizer.name, random.Random(0)
    texts = [
        *("", " ", "Reopen the library  by 2030.\n\tNow!", "Straßenbäume für's Zentrum", "図書館を再開する" * 30),
        *("ｶﾞ ﬁ ① e\u0301 ✅", "x" * 100, "𓀀𓀁 a𓀀b", "Открыть библиотеку", "https://example.org/a_b?c=1"),
        *("".join(chance.choices("aab ..--ee\n0é鮭𓀀\u0301\u200d", k=30)) for _ in range(300)),
    ]
    ours, theirs = UnigramTokenizer(path), Tokenizer.from_file(str(path))
    theirs.no_padding()
    theirs.no_truncation()
    assert list(map(ours.tokenize, texts)) == [theirs.encode(text, add_special_tokens=False).ids for text in texts]


def test_a_special_token_in_an_item_is_read_as_text(models):
    network = OnnxModel(ENGLISH_READER, folder_of(ENGLISH_READER, None, 0))
    (window,) = windows("Join them with [SEP] after [CLS]", "Join them", network.tokenize)
    assert (window.count(START), window.count(SEPARATOR)) == (1, 2)


@pytest.mark.parametrize(
    "pair",
    [
        ("It is not able to restart", "It is notable to restart"),
        ("Das ist schön", "Das ist schon"),
        ("A hits B", "B hits A"),
    ],
)
def test_the_comparison_of_words_erases_no_meaning(pair):
    assert WordComparison("ideas").read([pair])[0].overlap == 0


def test_emoji_are_spelled_out():
    (yes, no), seen = ("✅ Done", "❌ Done"), []
    windows(yes, no, lambda text: seen.append(text) or [3])
    assert ("check mark" in seen[0], "cross mark" in seen[1]) == (True, True)


def differing(one, other):
    found = differing_values(values_in(one, one), values_in(other, other))
    return found and tuple(value.text for value in found)


@pytest.mark.parametrize(
    ("one", "other", "values"),
    [
        ("The timeout is 30 s", "Calls give up after 90 seconds", ("30", "90")),
        ("Hire 3 nurses and 5 doctors", "Hire 5 nurses and 3 doctors", ("3", "5")),
        ("Set the gain to 1.5", "The gain should be 15", ("1.5", "15")),
        ("Fine them $5", "Fine them $500", ("5", "500")),
        ("Copy with -r", "Use -R to copy", ("-r", "-R")),
        ("Clean up src/cart/page.ts.", "Tidy src/cart/store.ts", ("src/cart/page.ts", "src/cart/store.ts")),
        ("Remove getUser", "Delete getUsers", ("getUser", "getUsers")),
        ("[This](https://a.org/x) is dead", "[This](https://a.org/y) is dead", ("https://a.org/x", "https://a.org/y")),
        ("Allow <img> in posts", "Allow <code> in posts", ("<img>", "<code>")),
        ("✅ Encrypted", "❌ Encrypted", ("✅", "❌")),
        ("It draws 5 mW", "It draws 5 MW", ("mW", "MW")),
        ("Raise the fee to 5%", "Increase the fee to 500%", ("5", "500")),
        ("Pay 1.5 dollars", "Charge 1500 dollars", ("1.5", "1500")),
        ("404: page is blank", "500: page is blank", ("404", "500")),
        ("Read the [guide](a.html)", "Read the [guide](b.html)", ("a.html", "b.html")),
        ("[x] Ship it", "[ ] Ship it", ("[x]", "[ ]")),
        ("It has 1.5 million people", "It has 1,500,000 people", None),
        ("The fine is $2,000", "The fine is $2000", None),
        ("It opens on 3 May 2027", "It opens on 2027-05-03", None),
        ("1. Hire a nurse", "7. Hire a nurse", None),
        ("<p>Hire a nurse</p>", "<b>Hire a nurse</b>", None),
        ("Hire nurses", "Hire 3 nurses", None),
    ],
)
def test_values_that_differ_are_found_by_plain_comparison(one, other, values):
    assert differing(one, other) == values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Memoize answers for repeat FAQs in Redis", True),
        ("Miniture table hocky", True),
        ("NPE in HouseKeeper.evict() when slf4j-api is shaded", True),
        ("Die Einführung dauert länger als geplant", False),
        ("Como faço para cancelar minha assinatura?", False),
        ("회의를 내일로 옮겨 줘", False),
    ],
)
def test_jargon_and_typos_are_english(text, expected):
    assert is_english(text) == expected


def test_the_training_text_is_well_formed_and_keeps_the_measured_languages_out():
    found = list(blocks())
    lines = [line for block in found for family in block.families for line in family]
    assert all(len(block.language) == 2 or block.language == "mixed" for block in found)
    assert all(all(line.wordings) for line in lines)
    assert {line.mark for line in lines} == {"", ">", "+", "!"}
    assert {block.language for block in found}.isdisjoint({"sv", "da", "el"})
