"""The wording of extracted lessons. In a language with no wording here, symbols frame the facts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    gap: str
    comma: str
    request: str
    request_about: str
    no_request: str
    not_when: str

    procedure: str
    by_user: str
    with_result: str
    repeated: str
    confirmed: str
    left_out: str
    explained: str
    a_rule_applied: str
    only_if_wanted: str
    only_looked: str

    on_error: str
    fix: str
    then: str
    first: str
    asked_user: str
    changed: str
    other_value: str
    added: str
    dropped: str
    taken_from: str
    again_with: str
    again: str
    rewritten: str
    instead: str
    run_failed: str
    dead_end: str
    dead_end_repeated: str

    after: str
    chose_otherwise: str
    stopped_short: str
    went_too_far: str
    too_few: str
    too_many: str
    other_arguments: str
    other_order: str


_ENGLISH = Phrases(
    gap=" ",
    comma=", ",
    request="Request: {goal}",
    request_about="A request that mentions {terms}.",
    no_request="A task that calls for {actions}.",
    not_when="Not when: {situation}",
    procedure="What worked, in order:",
    by_user="have the user run {action}",
    with_result='{action}, giving "{result}"',
    repeated="{action}, more than once",
    confirmed="{action}, after the user confirms",
    left_out="(Steps left out: {count}.)",
    explained='A rule that came up: "{reason}"',
    a_rule_applied="A rule stood in the way of the request: check that it is allowed first.",
    only_if_wanted="Skip any change that the case doesn't call for.",
    only_looked="Look-ups and an answer were enough. Not for a case that calls for action.",
    on_error='{action} fails with "{error}"',
    fix="What got past it: {fix}.",
    then=", then ",
    first="run {actions}",
    asked_user="check with the user",
    changed="a different {argument}",
    other_value="value",
    added="{argument} added",
    dropped="{argument} left out",
    taken_from="{change}, taken from the result of {action}",
    again_with="call {action} again with {changes}",
    again="repeat {action} unchanged",
    rewritten="run it as {action}",
    instead="use {action} instead",
    run_failed="Beware: a run that did this still failed its task.",
    dead_end="The run never got past it. Rule this out before calling {action}.",
    dead_end_repeated="Calling {action} again did not help: "
    "deal with the cause or take another route.",
    after="Two attempts parted after {action}.",
    chose_otherwise="The better attempt used {better}; the worse one used {worse} instead.",
    stopped_short="The better attempt went on to {better}; the worse one never did.",
    went_too_far="The worse attempt used {worse}; the better one did without it. "
    "Make sure that it is wanted and allowed first.",
    too_few="The better attempt used {better} more times than the worse one. "
    "Check that every item is covered.",
    too_many="The worse attempt used {worse} more times than the better one. "
    "Check that each use is wanted and allowed.",
    other_arguments="Both attempts used {better}, but the worse one gave a different {arguments}. "
    "Check that before the call.",
    other_order="The better attempt used {better} before {worse}; the worse one did the reverse.",
)

_CHINESE = Phrases(
    gap="",
    comma="、",
    request="请求：{goal}",
    request_about="提到 {terms} 的请求。",
    no_request="需要用到 {actions} 的任务。",
    not_when="不适用于：{situation}",
    procedure="成功的步骤依次是：",
    by_user="请用户执行 {action}",
    with_result="{action}，结果是“{result}”",
    repeated="{action}，不止一次",
    confirmed="{action}，先经用户确认",
    left_out="（另有 {count} 次调用从略。）",
    explained="涉及的规则：“{reason}”",
    a_rule_applied="该请求受到规则限制，应先确认是否允许。",
    only_if_wanted="本次不需要的改动应当跳过。",
    only_looked="只需查询并答复。如果情况允许改动，则不适用。",
    on_error="{action} 报错“{error}”",
    fix="有效的做法是：{fix}。",
    then="，然后",
    first="先执行 {actions}",
    asked_user="向用户核实",
    changed="修改 {argument}",
    other_value="参数值",
    added="加上 {argument}",
    dropped="去掉 {argument}",
    taken_from="{change}（取自 {action} 的结果）",
    again_with="{changes} 后重新调用 {action}",
    again="原样重试 {action}",
    rewritten="改写为 {action}",
    instead="改用 {action}",
    run_failed="注意：有一次这样做之后任务仍然失败，这未必是正确的办法。",
    dead_end="直到结束也没有解决。调用 {action} 前应先排查这一点。",
    dead_end_repeated="重试 {action} 没有用，应先消除原因或另想办法。",
    after="两次尝试在 {action} 之后出现分歧。",
    chose_otherwise="较好的一次用了 {better}，较差的一次却用了 {worse}。",
    stopped_short="较好的一次接着执行了 {better}，较差的一次没有。",
    went_too_far="较差的一次用了 {worse}，较好的一次没有用。应先确认确有需要且规则允许。",
    too_few="较好的一次执行 {better} 的次数更多。应检查是否每一项都已处理。",
    too_many="较差的一次执行 {worse} 的次数更多。应确认每一次都确有需要且规则允许。",
    other_arguments="两次都用了 {better}，但较差的一次传入的 {arguments} 不同。调用前应先核对。",
    other_order="较好的一次先执行 {better} 再执行 {worse}，较差的一次顺序相反。",
)

_SYMBOLS = Phrases(
    gap=" ",
    comma=", ",
    request="{goal}",
    request_about="{terms}",
    no_request="{actions}",
    not_when="✗ {situation}",
    procedure="✓",
    by_user="👤 {action}",
    with_result="{action} → «{result}»",
    repeated="{action} ↻",
    confirmed="👤✓ → {action}",
    left_out="… (+{count})",
    explained="«{reason}»",
    a_rule_applied="⚠ §",
    only_if_wanted="",
    only_looked="",
    on_error="{action} ✗ «{error}»",
    fix="{fix} ✓",
    then=" → ",
    first="{actions}",
    asked_user="👤?",
    changed="Δ {argument}",
    other_value="…",
    added="+ {argument}",
    dropped="− {argument}",
    taken_from="{change} ← {action}",
    again_with="↻ {action} {changes}",
    again="↻ {action}",
    rewritten="{action}",
    instead="{action}",
    run_failed="⚠ … → ✗",
    dead_end="{action} ✗",
    dead_end_repeated="↻ {action} ✗",
    after="{action} →",
    chose_otherwise="✓ {better} / ✗ {worse}",
    stopped_short="✓ {better} / ✗ ∅",
    went_too_far="✓ ∅ / ✗ {worse}",
    too_few="✓ {better} ↻ / ✗ {better}",
    too_many="✓ {worse} / ✗ {worse} ↻",
    other_arguments="✓ {better} / ✗ Δ {arguments}",
    other_order="✓ {better} → {worse} / ✗ {worse} → {better}",
)


LANGUAGES = ("en", "zh", "other")


def phrases_in(language: str) -> Phrases:
    return {"en": _ENGLISH, "zh": _CHINESE}.get(language, _SYMBOLS)
