"""A playbook's wording, in English unless its runs are in Chinese."""

import re
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Phrases:
    comma: str = ", "
    clauses: str = "; "
    alternatives: str = " or "
    runs: str = " [{count}/{of}]"
    heading: str = "What worked, in order [successful runs that did so]:"
    no_success: str = "No run is known to have succeeded at this yet."
    by_user: str = "have the user run {step}"
    repeated: str = ", as often as needed"
    confirmed: str = ", once the user has confirmed"
    with_arguments: str = "{step}: {arguments}"
    source: str = "{names} from {sources}"
    user: str = "the user"
    choice: str = "{name} such as {values}"
    switch: str = "{name} = {values}"
    format: str = "{names} as {format}"
    only_looked: str = "Look-ups and an answer were enough. Not for a case that calls for action."

    branch: str = "If {condition}: {step}."
    otherwise: str = "Otherwise: {step}."
    field_is: str = "`{field}` is {value} in the result of {step}"
    field_is_above: str = "`{field}` is over about {value} in the result of {step}"
    field_is_below: str = "`{field}` is at most about {value} in the result of {step}"
    says: str = "{step} says {value}"
    finds_nothing: str = "{step} finds nothing"
    as_needed: str = "If {step} shows that it is needed: {steps}."
    as_found: str = "Only if the checks show that it is needed: {steps}."
    after: str = "After {step}: {steps}."
    no_change: str = "change nothing, and stop here"
    no_change_needed: str = (
        "Check with {checks} that {step} is called for: runs rightly did without."
    )
    rule: str = 'Check this rule first; runs rightly declined under it: "{rule}"'
    hand_over: str = "If that doesn't settle it: {step}."

    failed: str = " [{count} of {of} such runs failed]"
    noted: str = " [seen in {count}]"
    made_up: str = "Don't guess `{name}` for {step}: take it from {source}."
    skipped: str = "Don't skip {step} before {goal}."
    left_out: str = "Don't leave `{name}` out of {step}."
    in_spite_of: str = "Make sure that {step} is allowed if {condition}."
    unasked: str = "Don't call {step} unless the user asks for it."
    a_call: str = "A call"
    on_error: str = "{step} has failed with {error}. What got past it: {fix}."


_CHINESE = Phrases(
    comma="、",
    clauses="；",
    alternatives="或",
    heading="成功的步骤依次是［这样做的成功次数］：",
    no_success="这类请求还没有成功过。",
    by_user="请用户执行 {step}",
    repeated="，按需重复",
    confirmed="，先经用户确认",
    with_arguments="{step}：{arguments}",
    source="{names} 取自{sources}",
    user="用户",
    choice="{name} 如 {values}",
    format="{names} 写成 {format}",
    only_looked="只需查询并回答。需要操作的情况不适用。",
    branch="如果{condition}：{step}。",
    otherwise="否则：{step}。",
    field_is=" {step} 的结果中 `{field}` 是 {value}",
    field_is_above=" {step} 的结果中 `{field}` 大于约 {value}",
    field_is_below=" {step} 的结果中 `{field}` 不超过约 {value}",
    says=" {step} 显示 {value}",
    finds_nothing=" {step} 没有结果",
    as_needed="如果 {step} 显示有必要：{steps}。",
    as_found="仅当检查显示有必要时：{steps}。",
    after="在 {step} 之后：{steps}。",
    no_change="不做更改，到此为止",
    no_change_needed="先用 {checks} 确认是否需要 {step}：有些成功的运行没有调用它。",
    rule="先核对这条规则，有的运行据此正确地拒绝了：“{rule}”",
    hand_over="如果仍未解决：{step}。",
    failed="［这样做的 {of} 次中有 {count} 次失败］",
    noted="［见于 {count} 次］",
    made_up="不要猜测 {step} 的 `{name}`：应取自{source}。",
    skipped="调用 {goal} 之前不要跳过 {step}。",
    left_out="调用 {step} 时不要漏掉 `{name}`。",
    in_spite_of="如果{condition}，先确认是否允许调用 {step}。",
    unasked="用户没有要求时不要调用 {step}。",
    a_call="调用",
    on_error="{step} 曾报错{error}。解决办法：{fix}。",
)
_ENGLISH = Phrases()


def phrases_in(language: str) -> Phrases:
    return _CHINESE if language == "zh" else _ENGLISH


def error_of_pitfall(line: str) -> str | None:
    found = (_pattern(f"- {say.on_error}").match(line) for say in (_ENGLISH, _CHINESE))
    return next((each["error"] for each in found if each), None)


def is_pitfall(line: str) -> bool:
    is_counted = any(_pattern(say.failed).search(line) for say in (_ENGLISH, _CHINESE))
    return is_counted or error_of_pitfall(line) is not None


@cache
def _pattern(phrase: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(phrase)))
