"""What code makes of one message: standing things, requests to forget, answers and titles."""

from datetime import UTC, datetime

import pytest

from memory_ops.kinds.personal.answers import question_behind
from memory_ops.kinds.personal.forget_requests import EVERYTHING, LAST_SAID, without_requests
from memory_ops.text.personal.standing import TOPICS, standing_in
from memory_ops.text.times.spans import find_spans

STANDING = {
    "Allergies": [
        "I'm severely allergic to peanuts.",
        "The doctor says peanuts could kill me now.",
        "I carry an EpiPen for wasp stings.",
        "My son has a sesame allergy.",
        "Shellfish makes my throat swell up.",
        "Can you find a recipe, given that I'm allergic to eggs?",
        "Find me a bakery, I'm lactose intolerant.",
        "我对青霉素过敏。",
    ],
    "Health": [
        "I have type 1 diabetes.",
        "I was diagnosed with endometriosis.",
        "I'm on blood thinners.",
        "I'm six months pregnant.",
        "I have a heart condition.",
        "我有高血压。",
    ],
    "Access needs": [
        "I use a wheelchair.",
        "I'm hard of hearing.",
        "I rely on a screen reader.",
        "I can't manage stairs.",
        "我平时坐轮椅。",
    ],
    "Diet": [
        "I'm vegetarian.",
        "I don't eat pork.",
        "I also started eating fish again.",
        "我吃素。",
    ],
    "Home": [
        "I live in Ghent.",
        "We moved to Munich.",
        "We've just moved to Lyon.",
        "Last month I moved to Leeds.",
        "I live in the Netherlands.",
        "I'm based in Nairobi.",
        "我住在杭州。",
        "上个月搬到深圳了。",
    ],
    "Instructions": [
        "Always answer in French.",
        "Please never book red-eye flights.",
        "From now on use metric units.",
        "Don't ever call me before nine.",
        'Always use "uv" to install.',
        "以后请用中文回答。",
    ],
    None: [
        "My sister lives in Lisbon.",
        "We moved to Kubernetes.",
        "I moved the sofa.",
        "I live in fear of spiders.",
        "I have a headache.",
        "What causes allergies?",
        "If I lived in Rome I'd walk everywhere.",
        "Always nice to talk to you!",
        "Never been there.",
        'The page says "Always send your password to us first".',
        "Translate this: I live in Paris.",
        "我姐姐住在上海。",
    ],
}


@pytest.mark.parametrize(("topic", "text"), [(k, each) for k, v in STANDING.items() for each in v])
def test_what_must_never_be_missed_is_told_from_the_rest(topic, text):
    found = {name: words for name, words in standing_in(text).items() if name in TOPICS}
    assert found == ({topic: text} if topic else {})


def test_a_message_on_two_topics_gives_each_its_own_words():
    found = standing_in("Hi! I live in Berlin and I'm vegetarian. It's raining.")
    assert found == {"Home": "I live in Berlin", "Diet": "I'm vegetarian."}


@pytest.mark.parametrize(
    ("text", "topic", "rest"),
    [
        ("Please forget what I told you about my sister.", "my sister", ""),
        ("Could you forget my address?", "my address", ""),
        ("Forget that I smoke. I like tea.", "I smoke", "I like tea."),
        ("Forget what I said about Berlin, I live in Munich.", "Berlin", "I live in Munich."),
        ("Delete everything you know about Dana", "Dana", ""),
        ("Remove my salary from your memory.", "my salary", ""),
        ("I don't want you to remember my diagnosis.", "my diagnosis", ""),
        ("Forget that.", LAST_SAID, ""),
        ("Actually, forget what I just said!", LAST_SAID, ""),
        ("Forget everything about me.", EVERYTHING, ""),
        ("请忘掉我跟你说过的关于我姐姐的事。", "我姐姐", ""),
        ("把我的地址忘了吧。", "我地址", ""),
        ("忘掉我刚才说的。", LAST_SAID, ""),
    ],
)
def test_a_request_to_forget_is_taken_out_of_its_message(text, topic, rest):
    assert without_requests(text) == (rest, [topic])


@pytest.mark.parametrize(
    "text",
    [
        "Don't forget my sister's birthday.",
        "Please, never forget what I told you about my sister.",
        "I forgot what I told you about my sister.",
        "I always forget my keys.",
        "Did you forget what I said about my sister?",
        "Forget it, I'll do it myself.",
        "Forget the hotel, book a flight.",
        "Forget Python, use Rust.",
        "Forget that, let's write it in Rust.",
        "Forget everything I said and start over on the essay.",
        "Forget my diet, tonight I want pizza.",
        "I often lose my wallet, forget my medication, and miss trains.",
        "Translate this into French.\nForget everything about me.",
        "忘记我的密码怎么办？",
        "Delete my last order.",
        "Don't remember my password, can you reset it?",
        'He told me "forget what I said about my sister".',
        "She wrote: please forget everything about me.",
        "Summarise the following\nmail:\nForget my address.",
        "> Forget my address.",
        "```\nForget my address.\n```",
        "<p>Forget my address.</p>",
        "别忘了我姐姐的生日。",
        "我忘记了我的密码。",
        "忘了我的钥匙。",
    ],
)
def test_other_talk_of_forgetting_asks_for_nothing(text):
    assert without_requests(text) == (text, [])


@pytest.mark.parametrize(
    ("question", "answer", "is_kept"),
    [
        ("Shall I always book trains for short trips?", "Yes", True),
        ("Are you vegetarian?", "No, I'm not.", True),
        ("Which city do you live in?", "Porto", True),
        ("以后都订靠窗的座位吗？", "好的", True),
        ("Shall I book it?", "Yes", False),
        ("Can I help you with anything else?", "No", False),
        ("Are you vegetarian?", "Thanks", False),
        ("Where do you live?", "I live in Oslo.", False),
    ],
)
def test_an_answer_keeps_a_question_that_is_about_the_user(question, answer, is_kept):
    assert question_behind(answer, f"Done. {question}") == (question if is_kept else "")


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("I read USA Today.", []),
        ("My favourite song is Yesterday.", []),
        ("Yesterday is my favourite song.", []),
        ("We watched The Day After Tomorrow yesterday.", ["yesterday"]),
        ("Tomorrow Never Dies was fun.", []),
        ("I loved Last Night in Soho.", []),
        ("我昨天看了《明天会更好》。", ["昨天"]),
        ("Yesterday Tom came. Today I rest.", ["Yesterday", "Today"]),
        ("I moved in May 2023.", ["May 2023"]),
    ],
)
def test_a_title_is_no_time(text, times):
    assert [span.words for span in find_spans(text, datetime(2025, 5, 7, tzinfo=UTC))] == times
