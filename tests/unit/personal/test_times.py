from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_ops.text.times.spans import find_spans

BEIJING = timezone(timedelta(hours=8))
WEDNESDAY = datetime(2023, 7, 12, 15, 30, tzinfo=UTC)

NAMED = {
    "Yesterday I went to the store": "2023-07-11",
    "the day before yesterday": "2023-07-10",
    "I slept badly last night": "2023-07-11",
    "last week": "2023-07-03 to 2023-07-09",
    "this past weekend": "2023-07-08 to 2023-07-09",
    "the week before last": "2023-06-26 to 2023-07-02",
    "next month": "2023-08",
    "over the last month": "2023-06 to 2023-07",
    "in the past three days": "2023-07-09 to 2023-07-12",
    "Where did I work last May?": "2023-05",
    "last July": "2022-07",
    "next March": "2024-03",
    "last winter": "2022-12 to 2023-02",
    "this summer": "2023-06 to 2023-08",
    "two years ago": "2021",
    "a few days ago": "2023-07-07 to 2023-07-10",
    "I'm moving in two months": "2023-09",
    "next Friday": "2023-07-14",
    "last Wednesday": "2023-07-05",
    "I saw her on Friday": "2023-07-07",
    "I'll see her on Friday": "2023-07-14",
    "on Monday last week": "2023-07-03",
    "We met in 2021.": "2021",
    "from 2019 to 2021": "2019 to 2021",
    "on 7 May 2023": "2023-05-07",
    "on Sunday, May 7th, 2023": "2023-05-07",
    "Sept. 3, 2020": "2020-09-03",
    "at 2023-05-07T10:00:00Z": "2023-05-07",
    "in October, 2022": "2022-10",
    "in May last year": "2022-05",
    "the summer of 2019": "2019-06 to 2019-08",
    "the last week of May 2023": "2023-05-25 to 2023-05-31",
    "I moved in October": "2022-10",
    "I am moving in October": "2023-10",
    "born on 29 February": "2020-02-29",
    "between 3 May 2023 and 9 June 2023": "2023-05-03 to 2023-06-09",
    "我上周去了杭州": "2023-07-03 to 2023-07-09",
    "上周一直在下雨": "2023-07-03 to 2023-07-09",
    "上周五": "2023-07-07",
    "下个星期天": "2023-07-23",
    "上周末": "2023-07-08 to 2023-07-09",
    "去年五月": "2022-05",
    "去年夏天": "2022-06 to 2022-08",
    "前天": "2023-07-10",
    "大后天": "2023-07-15",
    "昨晚没睡好": "2023-07-11",
    "三天前": "2023-07-09",
    "二十一天前": "2023-06-21",
    "两年前": "2021",
    "半年前": "2023-01",
    "下个月": "2023-08",
    "上个月15号": "2023-06-15",
    "2021年": "2021",
    "二〇二一年十二月三十一日": "2021-12-31",
    "我在2023-05-07搬家": "2023-05-07",
    "我打算十月去": "2023-10",
    "2019年到2021年": "2019 to 2021",
}
NOT_TIMES = [
    "I may go",
    "This may take a while",
    "logging in may fail",
    "these 2 may differ",
    "march on",
    "we march 2000 miles",
    "3 of 5",
    "a price of 2020",
    "it costs $2020",
    "done in 2000 steps",
    "April and June are my sisters",
    "I read it in two days",
    "my last year at school",
    "the last week of term",
    "the next day it rained",
    "I swim on Fridays",
    "version 1.2023-05-07",
    "31 June 2023",
    "我以前天天跑步",
    "然后天气变了",
    "说明天赋很重要",
    "如今天下太平",
    "爱上月亮",
    "加上周围的人",
    "我学了三个月",
    "有2000年的历史",
    "过去年轻的时候",
    "十三月",
]


@pytest.mark.parametrize(("text", "label"), NAMED.items())
def test_a_named_time_is_resolved(text, label):
    assert [span.label for span in find_spans(text, WEDNESDAY)] == [label]


@pytest.mark.parametrize("text", NOT_TIMES)
def test_a_look_alike_is_no_time(text):
    assert find_spans(text, WEDNESDAY) == []


def test_days_are_the_speakers_own():
    [span] = find_spans("It rained yesterday.", datetime(2023, 5, 7, 1, tzinfo=BEIJING))

    assert span.words == "yesterday"
    assert span.start.isoformat() == "2023-05-06T00:00:00+08:00"
    assert span.end.isoformat() == "2023-05-07T00:00:00+08:00"


def test_several_times_come_in_the_order_of_the_text():
    spans = find_spans("明天 I leave, as I did in 2021 and last week", WEDNESDAY)

    assert [span.words for span in spans] == ["明天", "2021", "last week"]


@given(
    st.lists(st.sampled_from([*NAMED, *NOT_TIMES, "999 decades ago", " to "]) | st.text()),
    st.sampled_from([datetime.min, datetime.max]) | st.datetimes(),  # noqa: DTZ901
    st.integers(-23, 23),
)
def test_any_text_at_any_date_gives_usable_spans(pieces, now, hours):
    text = " ".join(pieces)

    for span in find_spans(text, now.replace(tzinfo=timezone(timedelta(hours=hours)))):
        assert span.start.astimezone(UTC) < span.end.astimezone(UTC)
        assert span.words in text
