"""The words of error lessons. In a language with no wording here, symbols frame the facts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from memory_ops.kinds.task.errors.records import How, Move


@dataclass(frozen=True)
class Wording:
    fails_with: str
    quoted: str
    a_command: str
    heading: str
    withdrawn: str

    moves: Mapping[How, str]
    numbers: tuple[str, str, str, str]
    """The only number in an error, and the first three of several."""
    or_: str
    then: str
    again: str
    with_user: str

    line: str
    runs: tuple[str, str]
    some_failed: str
    made_up: str
    example: str
    code: str
    diagnosis: str

    def move(self, move: Move, sources: tuple[str, ...] = ()) -> str:
        using = self.or_.join(f"`{each}`" for each in sources or (move.using,))
        if move.how in ("stated", "summed"):
            using = self.numbers[int(move.using)]
        return self.moves[move.how].format(what=f"`{move.what}`", using=using)

    def fix(self, moves: tuple[Move, ...], sources: tuple[str, ...] = ()) -> str:
        """`sources` stand in for the tool that the first move took its value from."""
        said = [self.move(move, () if at else sources) for at, move in enumerate(moves)]
        is_a_step = moves[-1].how in ("first", "first_on")
        return self.then.join([*said, self.again] if is_a_step else said)

    def count(self, runs: int) -> str:
        return self.runs[runs > 1].format(count=runs)


_ENGLISH = Wording(
    fails_with="{action} fails with {error}",
    quoted='"{error}"',
    a_command="A command",
    heading="What got past it:",
    withdrawn="Withdrawn: no fix is known that still works and is safe to repeat.",
    moves={
        "add": "send {what} too",
        "alter": "change {what} in the script",
        "ask": "ask the user for the right {what}",
        "choose": "pick another {what} from the result of {using}",
        "drop": "leave {what} out",
        "edit": "use {what} in the script",
        "extend": "keep what is in {what} and add another item to it",
        "first": "run {what}",
        "first_on": "call {what} on the same {using}",
        "format": "write {what} as {using}",
        "instead": "use {what} instead",
        "larger": "send a larger {what}",
        "listed": "set {what} to a value that the error lists, spelt exactly so",
        "look_up": "take {what} from the result of {using}",
        "rename": "call it {what}, not {using}",
        "rewrite": "run it as {what}",
        "set": "set {what} to {using}",
        "single": "send one {what} in each call, not a list",
        "smaller": "send a smaller {what}",
        "stated": "set {what} to {using} in the error",
        "summed": "make the values of {what} add up to {using} in the error",
    },
    numbers=("the number", "the first number", "the second number", "the third number"),
    or_=" or ",
    then=", then ",
    again="try again",
    with_user="with the user's agreement, {fix}",
    line="\n- {fix} ({runs}).",
    runs=("1 run", "{count} runs"),
    some_failed="; {count} more did so and failed their task",
    made_up=" The value that failed came from no tool's result.",
    example=" `{new}` worked where `{old}` failed.",
    code=" For example: `{code}`",
    diagnosis=' An agent\'s diagnosis: "{sentence}"',
)

_CHINESE = Wording(
    fails_with="{action} 报错{error}",
    quoted="“{error}”",
    a_command="某条命令",
    heading="有效的做法：",
    withdrawn="已撤回：没有已知仍然有效且可以放心照做的办法。",
    moves={
        "add": "加上 {what}",
        "alter": "修改脚本中的 {what}",
        "ask": "向用户询问正确的 {what}",
        "choose": "从 {using} 的结果中另选一个 {what}",
        "drop": "去掉 {what}",
        "edit": "在脚本中使用 {what}",
        "extend": "保留 {what} 的原有内容，再添加一项",
        "first": "执行 {what}",
        "first_on": "对同一个 {using} 调用 {what}",
        "format": "把 {what} 写成 {using} 的格式",
        "instead": "改用 {what}",
        "larger": "调大 {what}",
        "listed": "把 {what} 设为报错中列出的值，写法须完全一致",
        "look_up": "从 {using} 的结果中取得 {what}",
        "rename": "工具名是 {what}，不是 {using}",
        "rewrite": "改写为 {what}",
        "set": "把 {what} 设为 {using}",
        "single": "每次调用只传一个 {what}，不要传列表",
        "smaller": "调小 {what}",
        "stated": "把 {what} 设为报错中的{using}",
        "summed": "让 {what} 的总和等于报错中的{using}",
    },
    numbers=("数字", "第一个数字", "第二个数字", "第三个数字"),
    or_=" 或 ",
    then="，然后",
    again="重试",
    with_user="征得用户同意后，{fix}",
    line="\n- {fix}（{runs}）。",
    runs=("1 次运行", "{count} 次运行"),
    some_failed="；另有 {count} 次这样做后任务失败",
    made_up="出错的值不是来自任何工具的结果。",
    example="`{old}` 失败，`{new}` 成功。",
    code="例如：`{code}`",
    diagnosis="智能体的诊断：“{sentence}”",
)

_SYMBOLS = Wording(
    fails_with="{action} ✗ {error}",
    quoted="«{error}»",
    a_command="$",
    heading="✓",
    withdrawn="✗",
    moves={
        "add": "+ {what}",
        "alter": "✎ Δ {what}",
        "ask": "{what} ← 👤",
        "choose": "Δ {what} ← {using}",
        "drop": "− {what}",
        "edit": "✎ {what}",
        "extend": "{what} + […]",
        "first": "{what}",
        "first_on": "{what} ({using})",
        "format": "{what} = {using}",
        "instead": "⇒ {what}",
        "larger": "{what} ↑",
        "listed": "{what} ∈ «✗»",
        "look_up": "{what} ← {using}",
        "rename": "{using} ⇒ {what}",
        "rewrite": "⇒ {what}",
        "set": "{what} = {using}",
        "single": "{what} × 1",
        "smaller": "{what} ↓",
        "stated": "{what} = {using}",
        "summed": "Σ {what} = {using}",
    },
    numbers=("<number>", "<number> #1", "<number> #2", "<number> #3"),
    or_=" | ",
    then=" → ",
    again="↻",
    with_user="👤✓ → {fix}",
    line="\n- {fix} ({runs})",
    runs=("×1", "×{count}"),
    some_failed="; ✗ ×{count}",
    made_up="",
    example=" `{old}` ⇒ `{new}`",
    code=" `{code}`",
    diagnosis=" «{sentence}»",
)

_SITUATION = re.compile(r'(`.+`)(?: fails with "| 报错“| ✗ «)(.*)["”»]')


def wording_in(language: str) -> Wording:
    return {"en": _ENGLISH, "zh": _CHINESE}.get(language, _SYMBOLS)


def error_in_situation(when_to_use: str) -> tuple[str, str] | None:
    """What failed and its error, from a lesson's whole wording."""
    found = _SITUATION.fullmatch(when_to_use)
    return (found[1], found[2]) if found else None
