import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_ops.text.terms import document_vector, query_vector, terms


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("花生", "我对花生过敏"),
        ("猫", "我家有一只猫。"),
        ("東京", "明日は東京へ行きます"),
        ("ถั่ว", "ฉันแพ้ถั่วลิสง"),
        ("땅콩", "나는 땅콩을 못 먹어요"),
        ("भाषा", "हिन्दी भाषा।"),
        ("ОШИБКА", "ошибка сервера"),
        ("cafe", "Café"),
        ("ＡＰＩ", "调用api时"),
        ("cancelling flights", "the flight was cancelled"),
        ("getUserDetails", "call get_user_details first"),
        ("user details", "call getUserDetails first"),
        ("github", "on GitHub"),
        ("Dana's", "Dana"),
    ],
)
def test_a_keyword_finds_its_other_forms(query, text):
    assert set() < set(terms(query)) <= set(terms(text))


def test_an_identifier_is_more_than_its_parts():
    assert set(terms("cancel_reservation")) > set(terms("cancel reservation"))


def test_function_words_are_not_terms():
    assert terms("I don't, and you can't. What is it? 是我的吗") == []


def test_hashes_are_the_same_in_every_process_and_release():
    assert query_vector("refund").indices == [1155478322]


def test_repeats_count_for_less_and_less_and_a_long_text_dilutes_a_word():
    once, twice, thrice = (document_vector("refund " * n).values[0] for n in (1, 2, 3))
    assert 0 < thrice - twice < twice - once
    assert min(document_vector("refund " + "order " * 200).values) < once


@given(st.text(st.characters()))
def test_any_text_gives_vectors_that_qdrant_accepts(text):
    document = document_vector(text)
    assert document.indices == sorted(set(document.indices)) == query_vector(text).indices
    assert all(0 <= index < 2**32 for index in document.indices)
    assert all(value > 0 for value in document.values)


@given(st.text(st.characters(max_codepoint=127)), st.integers(0, 100))
def test_plain_ascii_gives_the_terms_that_it_would_beside_other_scripts(text, length):
    text += "x" * length
    assert [*terms(text), "猫"] == terms(f"{text} 猫")
