"""Marking what a lesson that 0.1.0 extracted quotes from its runs, for the rule on shared text.

Those were stored as finished text, so this reads their wording back.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from memory_ops.kinds.task.exchanges import quotes_of_exchange
from memory_ops.kinds.task.phrases import LANGUAGES, Phrases, phrases_in
from memory_ops.kinds.task.policy import rule_behind
from memory_ops.kinds.task.prompted import prompted_actions
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.memories.copies import taken_words
from memory_ops.models.drafts import Draft
from memory_ops.models.quotes import Quote
from memory_ops.text.error_outline import outline_of
from memory_ops.text.vocabulary import (
    PLAIN,
    Vocabulary,
    among,
    copied_from,
    own_words_in,
    words_in,
)

_WORDING = (
    "a action added after again allowed an and another answer any as attempt attempts before "
    "better beware both but call calling calls came case cause change check confirms covered deal "
    "did different doesn each enough every failed fails first for from gave giving got have help "
    "in instead is it item its left look make mentions more never not of on once one or order out "
    "parted past repeat request result reverse route rule run skip steps still stood sure t take "
    "taken task than that the then this times to two unchanged up ups use used user value wanted "
    "way went were what when with without worked worse "
    "不同 不止一次 不适用于 两次尝试在 两次都用了 之后出现分歧 但较差的一次传入的 修改 "
    "先执行 先经用户确认 再执行 则不适用 前应先排查这一点 加上 原样重试 去掉 参数值 "
    "取自 另有 只需查询并答复 后重新调用 向用户核实 如果情况允许改动 "
    "应先消除原因或另想办法 应先确认是否允许 应先确认确有需要且规则允许 "
    "应检查是否每一项都已处理 应确认每一次都确有需要且规则允许 成功的步骤依次是 报错 提到 "
    "改写为 改用 有一次这样做之后任务仍然失败 有效的做法是 本次不需要的改动应当跳过 "
    "次调用从略 没有用 注意 涉及的规则 然后 的任务 的次数更多 的结果 的请求 "
    "直到结束也没有解决 结果是 该请求受到规则限制 请求 请用户执行 调用 调用前应先核对 "
    "较好的一次先执行 较好的一次执行 较好的一次接着执行了 较好的一次没有用 较好的一次用了 "
    "较差的一次却用了 较差的一次执行 较差的一次没有 较差的一次用了 较差的一次顺序相反 "
    "这未必是正确的办法 重试 需要用到 "
)
# By language: a step's result, the agent's reason for refusing, and what stands in for that.
_QUOTING = [
    (
        ', giving "{result}"',
        'A rule that came up: "{reason}"',
        "A rule stood in the way of the request: check that it is allowed first.",
    ),
    ("，结果是“{result}”", "涉及的规则：“{reason}”", "该请求受到规则限制，应先确认是否允许。"),
    (" → «{result}»", "«{reason}»", "⚠ §"),
]
_ERROR = re.compile(r'`[^`]*`( fails with | 报错| ✗ )(["“«](.*)["”»])')
_ERROR_LANGUAGES = {" fails with ": "en", " 报错": "zh"}
_STEP = re.compile(r"(?m)^\d+\. .*\n?")
_CODE = re.compile("`[^`]+`")
_SHORT_FLAG = re.compile(r"(?<= -)[A-Za-z]{1,3}\b")
_MOST_NAMED = 3


def attributed(draft: Draft, runs: Sequence[ParsedAttempt], gone: Sequence[str] = ()) -> Draft:
    """`runs` are all that its writer read. `gone` are the origins of those no longer stored."""
    text, tools = f"{draft.when_to_use}\n{draft.content}", draft.tools
    witnesses = [run.witness for run in runs]
    own_texts = [*tools, *(each for run in runs for each in run.own_texts)]
    steps = list(_prompted_steps(draft, runs))
    named = [tool for tool in tools if all(tool != step.words for step in steps)]

    # The lesson's commands show their plain words anyway, so its request may too.
    code = " ".join(_CODE.findall(draft.content)).replace("_", " ")
    in_commands = [word for word in words_in(code) if word in PLAIN]
    passages = [
        replace(quote, origins=_origins(quote, runs) or tuple(gone[:1]))
        for quote in _passages(draft, runs, named, Vocabulary(*own_texts, *in_commands))
    ]
    for quote in passages:
        text = text.replace(quote.passage, "\n")
    flags = _SHORT_FLAG.findall(code)
    words = list(taken_words(text, Vocabulary(*own_texts, _WORDING, *flags), witnesses))
    if draft.metadata.get("type") != "success":
        vital = _vital({quote.words for quote in words}, text)
        words = [replace(q, instead=None) if q.words in vital else q for q in words]
    return replace(draft, quotes=(*steps, *passages, *words))


def _vital(taken: set[str], text: str) -> set[str]:
    """Those that name a command's program, or are all that tells it from an earlier command."""
    commands = [re.findall(r"\w+", code.removeprefix("`sudo ")) for code in _CODE.findall(text)]
    commands = [words for words in commands if words]
    vital = {words[0] for words in commands}
    for earlier, later in combinations(commands, 2):
        if earlier[0] == later[0] and (added := set(later) - set(earlier)) <= taken:
            vital |= added
    return vital & taken


def _origins(quote: Quote, runs: Sequence[ParsedAttempt]) -> tuple[str, ...]:
    def has(run: ParsedAttempt) -> bool:
        returned = [run.witness.returned] if quote.by_tool else []
        return not words_in(quote.words, among(run.witness.said, *returned))

    return tuple(dict.fromkeys(run.origin for run in runs if has(run)))


def _passages(
    draft: Draft, runs: Sequence[ParsedAttempt], tools: Sequence[str], own: Vocabulary
) -> Iterator[Quote]:
    if draft.metadata.get("type") == "exchange":
        yield from quotes_of_exchange(draft, runs)
        return
    yield from _situation(draft, runs, tools, own)
    for with_result, explained, a_rule_applied in _QUOTING:
        content = draft.content
        for found in _filled_in(with_result, content):
            yield Quote(found[1], by_tool=True, passage=found[0], instead="")
            content = content.replace(found[0], "")
        for found in _filled_in(explained, content):
            rule = rule_behind(found[1], runs)
            instead = explained.format(reason=rule) if rule else a_rule_applied
            # The agent may only be passing on what a tool told it.
            by_tool = any(any(copied_from(run.witness.returned, found[1])) for run in runs)
            yield Quote(found[1], by_tool=by_tool, passage=found[0], instead=instead)


def _situation(
    draft: Draft, runs: Sequence[ParsedAttempt], tools: Sequence[str], own: Vocabulary
) -> Iterator[Quote]:
    when = draft.when_to_use
    if error := _ERROR.fullmatch(when):
        language, tool = _ERROR_LANGUAGES.get(error[1], "other"), "".join(draft.tools[:1])
        names = [name for run in runs for name in run.argument_names.get(tool, ())]
        instead = outline_of(error[3], names, "\n".join(run.policy for run in runs), language)
        yield Quote(error[3], by_tool=True, passage=error[2], instead=instead, error_of=tool)
        return
    for say in map(phrases_in, LANGUAGES):
        if not when.startswith("`") and (request := _pattern(say.request).fullmatch(when)):
            yield Quote(
                request[1],
                passage=when,
                instead=_by_its_tools(say, tools),
                outline=say.request_about,
                own=tuple(own_words_in(request[1], own)),
            )
            return
        if say.no_request != "{actions}" and _pattern(say.no_request).fullmatch(when):
            return


def _by_its_tools(say: Phrases, tools: Sequence[str]) -> str | None:
    names = say.comma.join(f"`{tool}`" for tool in tools[-_MOST_NAMED:])
    return say.no_request.format(actions=names) if names else None


def _prompted_steps(draft: Draft, runs: Sequence[ParsedAttempt]) -> Iterator[Quote]:
    """A procedure goes without such a step. Any other lesson that names one is held back."""
    prompted = {a.key: (run, a) for run in runs for a in prompted_actions(run)}
    lines = _STEP.findall(draft.content)
    left, quotes = list(lines), []
    for key, (run, action) in prompted.items():
        took_it = tuple(dict.fromkeys(r.origin for r in runs if key in r.action_keys))
        step = Quote(key, took_it, by_tool=True, is_step=True)
        name = run.name(action) if action.command else key
        naming = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.A)
        its_lines = [line for line in lines if naming.search(line)]
        # If it got the run past an error, the procedure would not work without it.
        if its_lines and not any(
            s.error and s.called_at < action.step.called_at for s in run.steps
        ):
            quotes += [replace(step, passage=line, instead="") for line in its_lines]
            left = [line for line in left if line not in its_lines]
        elif naming.search(draft.content):
            quotes.append(replace(step, passage=draft.content, instead=None))
    return (quote if left else replace(quote, instead=None) for quote in quotes)


def _filled_in(phrase: str, text: str) -> list[re.Match[str]]:
    return list(_pattern(phrase).finditer(text))


def _pattern(phrase: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\\{\w+\\\}", "(.+)", re.escape(phrase)))
