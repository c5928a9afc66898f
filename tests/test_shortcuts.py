"""Each quick way to a value gives what the plain way gives."""

import random
import re
import sys
import threading
import time
import unicodedata
from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest
from scipy import sparse
from spellchecker import SpellChecker
from threadpoolctl import threadpool_info, threadpool_limits

from twopass import deduplicate
from twopass.dictionary import times_seen
from twopass.errors import InputError
from twopass.evidence import documents, index, vectors, wordllama
from twopass.evidence.candidates import Neighbours
from twopass.evidence.compute import multiplied
from twopass.evidence.index import by_label
from twopass.evidence.linkage import downstream
from twopass.evidence.matcher import Matcher
from twopass.evidence.text import chunks, guard, word_rules, words
from twopass.evidence.text.corpus import Corpus
from twopass.evidence.text.guard import Wording
from twopass.evidence.text.passages import passages_of
from twopass.evidence.text.spelling import is_typo, may_be_typo
from twopass.evidence.text.terms import Terms
from twopass.evidence.text.word_rules import opposition
from twopass.evidence.toolkit import toolkit_of
from twopass.evidence.weights import shipped_weights
from twopass.intake.items import read_records
from twopass.intake.rules import fold
from twopass.models.corrections import Corrections
from twopass.models.verdicts import links


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_tokens_found_by_chunk_are_those_of_the_whole_text():
    chance, pieces = random.Random(0), [*" \n\t-/−+.,%_'=<", " ", " ", "A", "b", "12", "C++", "é", "語", "3.5"]
    for _ in range(2_000):
        text = "".join(chance.choices(pieces, k=8))
        assert words.tokens_in(text) == words._TOKEN.findall(text), text


def test_the_words_of_a_chunk_are_its_tokens_without_punctuation():
    chance = random.Random(0)
    for _ in range(2_000):
        chunk = "".join(chance.choices("aabbc-,.;:!?()/\"'A1+", k=chance.randint(1, 6)))
        assert words.words_in(chunk) == [t for t in words.tokens_in(chunk) if t not in words.SEPARATORS], chunk


@pytest.mark.parametrize("texts_at_once", [7, 1_000])
def test_words_counted_in_bytes_are_those_of_each_text(monkeypatch, texts_at_once):
    monkeypatch.setattr(chunks, "_TEXTS_AT_ONCE", texts_at_once)
    chance, pieces = random.Random(0), [*"  \n\t\u00a0\u3000.-5aAÉΣ語→", "eighteen", "Eighteen", "seventy"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(1_000)]
    by_chunk, by_word, found, lengths = Corpus(texts).counts
    expected = [[word for chunk in text.lower().split() for word in words.words_in(chunk)] for text in texts]
    assert found == list(dict.fromkeys(word for each in expected for word in each))
    counted = [{found[column]: row[column] for column in np.flatnonzero(row)} for row in (by_chunk @ by_word).toarray()]
    assert counted == list(map(Counter, expected))
    assert lengths.tolist() == list(map(words.length_in_words, texts))


def test_chunks_that_differ_in_one_letter_or_in_order_are_told_apart():
    alike = [f"{'a' * at}{letter}{'a' * rest}" for at in range(25) for rest in range(9) for letter in "bcdefghij"]
    alike += ["".join(order) for order in permutations(["12345678", "abcdefgh", "stuvwxyz", "00000000"])]
    counts, found = chunks.tally_chunks([" ".join(alike * 2)])
    assert found == alike
    assert set(counts.toarray()[0]) == {2}


@pytest.mark.parametrize("texts", [[], [""], [" ", "\n"]])
def test_texts_without_words_have_no_counts(texts):
    by_chunk, _, _, lengths = Corpus(texts).counts
    assert (by_chunk.shape[0], by_chunk.nnz, lengths.tolist()) == (len(texts), 0, [0] * len(texts))


def test_passages_cut_in_bytes_are_those_of_each_text():
    spaces = filter(str.isspace, map(chr, range(sys.maxunicode)))
    chance, pieces = random.Random(0), [*spaces, *"   \n.!?:]|,。：5aÉ語→" * 3, "word"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(1_000)]
    for text, found in zip(texts, passages_of(texts), strict=True):
        lines = re.split(r"(?<=[.!?:\]|]) |(?<=[。：])|\n", text)
        assert [passage.decode() for passage in found] == [line.strip() for line in lines if line.strip()], text


@pytest.mark.parametrize(
    "bad", [None, "\ud800", {"\ud800": "a"}, "a" * 1_000_001, {"tags": map(int, ["1", "x", "3"])}], ids=range(5)
)
def test_a_bad_item_among_many_is_named_by_its_own_position(bad):
    with pytest.raises(InputError, match=r"^item at position 250 "):
        read_records([*["a bus"] * 250, bad, "a tram"])


def test_latin_words_are_cut_into_the_pieces_that_the_whole_tokenizer_gives():
    given, tokenizer = (
        ["bus", "unbelievably", "café", "c++", "1,500.5", "ǆep", "x" * 300],
        wordllama.load_table()[1],
    )
    pieces = wordllama._pieces(given)
    found = [row.tolist() for row in np.split(pieces.indices, pieces.indptr[1:-1])]
    assert found == [tokenizer.encode(word, add_special_tokens=False).ids for word in given]


def test_no_sign_changes_the_letters_of_a_text():
    signs = [sign for sign in map(chr, range(sys.maxunicode + 1)) if unicodedata.category(sign)[0] in "PZ"]
    for sign in [*signs, *"→€±×"]:
        assert documents._letters(f"Bus{sign}Lane 5") == b"buslane5", sign
        assert documents._letters(f"Cafe\u0301{sign}STRAẞE") == "caféstrasse".encode(), sign


def test_the_first_letters_of_an_opening_are_those_of_the_whole_text():
    chance, pieces = random.Random(0), [*"aeB5 →.ßİ語", "e\u0301", "\u1112\u1161\u11ab", "-" * 20]
    for _ in range(2_000):
        text = "".join(chance.choices(pieces, k=chance.randrange(200)))
        assert documents._first_letters(text) == documents._letters(text)[: documents._FIRST_LETTERS], text


def test_only_whole_copies_are_folded_however_they_end():
    ending = "and that is all there is to say about the cafe\u0301"
    texts = [f"Plant trees {ending}", f"Fell trees {ending}", f" Plant\ntrees  {unicodedata.normalize('NFC', ending)}"]
    contents = [{"id": str(number), "fields": {"text": text}} for number, text in enumerate(texts)]
    assert links(fold(contents, (), Corrections())) == {"2": "0"}


def test_a_search_of_the_dictionary_finds_what_its_own_checker_has():
    counts = SpellChecker().word_frequency.dictionary
    known = [min(counts), max(counts), "café", *random.Random(0).sample(sorted(counts), 3_000)]
    for word in [*known, *(word[:-1] for word in known), *(f"{word}q" for word in known), "", "!", '"', "50", "語"]:
        assert times_seen(word) == counts[word], word


def test_the_quick_test_lets_every_typo_through():
    chance, typos = random.Random(0), 0
    for word in chance.choices(["the", "spend", "library", "government", "bus", "café", "night"], k=3_000):
        letters, at = list(word), chance.randrange(len(word))
        letters[at : at + 2] = chance.choices([*word[at : at + 2], "e"], k=chance.randint(1, 3))
        if (slip := "".join(letters)) != word and is_typo(word, slip, of_name=False):
            typos += 1
            assert may_be_typo(word, slip) and may_be_typo(slip, word), slip
    assert typos > 300


@pytest.mark.parametrize("most_cells", [0, 1_000_000])
@pytest.mark.parametrize("others", [[7, 0, 3, 3, 19], [1, 2]])
def test_products_of_sparse_rows(monkeypatch, most_cells, others):
    monkeypatch.setattr(vectors, "_MOST_CELLS", most_cells)
    chance, rows, others = np.random.default_rng(0), np.array([7, 0, 3, 3, 19]), np.array(others)
    dense = chance.random((20, 30), np.float32) * (chance.random((20, 30)) < 0.2)
    dense[0] = 0
    found = vectors.dots(sparse.csr_array(dense), rows[:, None], others[None, :])
    assert found == pytest.approx(dense[rows] @ dense[others].T)


def test_weights_for_the_sentence_encoder_also_serve_a_run_without_it():
    result = deduplicate(
        ["Plant trees", "Plant trees now", "Cut fares"], effort="fast", weights=shipped_weights("english")
    )
    assert (result.status, result.decisions[2].decision) == ("ok", "keep")


def test_many_pairs_at_once_are_told_what_the_clustering_found():
    texts = ["Plant trees", "plant trees!", "Plant trees and install benches", "Plant the trees", "Cut bus fares"]
    contents = [{"id": text, "fields": {"text": text}} for text in texts]
    matcher = Matcher(texts, documents.documents_of(contents), toolkit_of({}), "ideas")
    pairs = list(product(texts, repeat=2))
    assert matcher.strangers_among(pairs) == [pair for pair in pairs if not matcher.together(*pair)]
    assert len(matcher.strangers_among(pairs)) == 8

    found = dict(zip(pairs, matcher.evidence(pairs), strict=True))
    assert all(evidence == found[other, one].reversed() for (one, other), evidence in found.items())
    assert {pair for pair, evidence in found.items() if evidence.same == 1} == {
        *zip(texts, texts, strict=True),
        *permutations(texts[:2]),
    }


def test_neighbours_are_ordered_by_row_and_then_the_best_first():
    chance = np.random.default_rng(0)
    scores = chance.choice(np.array([0, 1e-30, 0.3, 0.30001, 1, 2], np.float32), 500)
    near = Neighbours(chance.choice([0, 1, 999_999], 500), np.arange(500), scores)
    assert near.in_order().others.tolist() == np.lexsort((-scores, near.rows)).tolist()


def test_shared_words_come_rarest_first():
    bodies = ["night buses to town", "a town bus at night", "town bus", "town hall", "trees"]
    shared = Terms(Corpus([""] * 5 + bodies).counts).shared(np.array([0, 1, 0, 0]), np.array([1, 2, 4, 3]), 2)
    assert list(shared) == [["night", "town"], ["bus", "town"], [], ["town"]]


def test_of_several_opposites_the_same_one_is_always_named():
    one, other = Wording("Lower the fares"), Wording("Raise, extend, increase, grow, expand or boost the fares")
    assert opposition(one, other, are_close=False) == "one has “lower” where the other has “boost”"


def pairs_of_wordings():
    chance, pieces = random.Random(0), ["bus", "buses", "Bus", "lane", "night", "nihgt", "a", "5", "8"]
    for _ in range(5_000):
        yield [Wording(" ".join(chance.choices(pieces, k=chance.randint(1, 6)))) for _ in range(2)]


def test_the_surplus_of_a_text_is_what_subtracting_counts_leaves():
    for one, other in pairs_of_wordings():
        assert guard._surplus(one, other) == list((Counter(one.tokens) - Counter(other.tokens)).elements())


def test_texts_are_reordered_if_their_common_stems_are():
    answers = set()
    for one, other in pairs_of_wordings():
        if change := guard.difference(one, other):
            first, second = word_rules._orders(one, other)
            assert word_rules._is_reordered(change, one, other) == (first != second), (one.tokens, other.tokens)
            answers.add((change.kind, first != second))
    assert answers >= set(product(["word", "addition", "typo", "number"], [False, True])) - {("typo", True)}


@pytest.mark.parametrize(
    ("text", "names"),
    [("Move to york", set()), ("Move to York", {"york"}), ("a York bus", {"york"}), ("Move to Écija", {"écija"})],
)
def test_any_capital_inside_a_sentence_marks_a_name(text, names):
    assert Wording(text).names == names


@pytest.mark.parametrize("width", [0, 1, 5, 64, 65])
def test_the_largest_of_narrow_and_wide_rows_are_those_of_a_stable_sort(width):
    chance = np.random.default_rng(0)
    values = np.array([-np.inf, -0.5, 0, 0.3, np.nextafter(0.3, 1, dtype=np.float32), 5.3], np.float32)
    cosines = chance.choice(values, (200, width))
    expected = np.argsort(-cosines, kind="stable")[:, :7]
    columns, found = index._largest(cosines.copy(), 7)
    assert found.tolist() == np.take_along_axis(cosines, expected, axis=1).tolist()
    assert columns[np.isfinite(found)].tolist() == expected[np.isfinite(found)].tolist()


@pytest.mark.parametrize("count", [1, 255, 256, 65_535, 65_536])
def test_the_highest_label_is_not_lost_to_a_narrow_type(count):
    places = by_label(np.array([count - 1, -1, count - 1]), count)
    assert {label: each.tolist() for label, each in enumerate(places) if len(each)} == {count - 1: [0, 2]}


def test_pairs_are_read_beside_those_that_share_their_texts():
    a, b = np.array([(9, 4), (1, 7), (0, 4), (8, 7), (2, 3)]).T
    assert downstream(a, b).tolist() == [0, 1, 0, 1, 2]
    assert downstream(a[:0], b[:0]).tolist() == []


def test_a_callers_limit_on_blas_limits_the_threads_too():
    def slow_work(_):
        time.sleep(0.01)  # so that a pool would start another thread
        return threading.get_ident()

    with threadpool_limits(1, "blas"):
        if not blas_threads():
            pytest.skip("this BLAS has no threads to limit")
        assert len(set(multiplied(slow_work, range(4)))) == 1


def test_blas_gets_its_threads_back_even_from_overlapping_and_failing_work():
    with threadpool_limits(2, "blas"):
        if blas_threads() != {2}:
            pytest.skip("this BLAS has no threads to limit")
        assert multiplied(lambda _: multiplied(lambda _: blas_threads(), range(2)), range(2)) == [[{1}] * 2] * 2
        assert multiplied(lambda _: blas_threads(), ["alone"]) == [{1}]
        with pytest.raises(ZeroDivisionError):
            multiplied(lambda number: 1 / number, range(2))
        assert blas_threads() == {2}
