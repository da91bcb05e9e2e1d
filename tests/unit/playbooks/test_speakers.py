import pytest

from memory_ops.text.vocabulary import FUNCTION, Speakers, Vocabulary, among, words_in

SAID = {
    "ann": Vocabulary("Please cancel my orders", "order_id is missing"),
    "bo": Vocabulary("My order was cancelled, why?"),
    "chen": Vocabulary("请取消我的订单", "refund the giftCard"),
    "di": Vocabulary("订单不能取消"),
    "silent": Vocabulary(),
}
ASKED = [
    *["cancel", "ORDER", "id", "card", "nobody", "the", "订", "订单", "取消订单", "退款"],
    *["cancel my orders", "the orders I cancel", "cancel <id> orders", "orders order", "…"],
    *["refund 订单", "missing refund"],
]


@pytest.mark.parametrize("text", ASKED)
def test_it_names_those_who_would_say_yes_if_each_were_asked(text):
    def who(has):
        return {name for name, said in SAID.items() if has(said)}

    speakers = Speakers(SAID)
    assert set(speakers.of_word(text)) == who(lambda said: text in said)
    assert set(speakers.of_passage(text)) == who(lambda said: said.holds(text))
    assert set(speakers.of_every_word(text)) == who(
        lambda said: not words_in(text, among(FUNCTION, said))
    )


def test_only_those_with_the_rarest_word_are_asked():
    asked = set()

    class Watched(Vocabulary):
        def __contains__(self, word):
            asked.add(self)
            return super().__contains__(word)

    said = {str(number): Watched(f"archive the batch{number} records") for number in range(50)}
    assert list(Speakers(said).of_every_word("records of batch7")) == ["7"]
    assert asked == {said["7"]}


def test_a_vocabulary_has_the_words_and_passages_of_the_one_besides():
    both = Vocabulary("refund it", besides=SAID["ann"])
    assert "refunds" in both
    assert "cancelled" in both
    assert both.holds("cancel my orders")
    assert not both.holds("missing refund")
