"""The words of facts about the environment. Other languages get English: so do their commands."""

from collections.abc import Mapping
from dataclasses import dataclass

from memory_ops.kinds.task.environment.records import Topic


@dataclass(frozen=True)
class Wording:
    situation: str
    commands: str
    corrections: str
    withdrawn: str
    facts: Mapping[Topic, str]
    line: str
    target: str
    folder: str
    code: str
    in_vain: str
    instead: str
    said: str


_ENGLISH = Wording(
    situation="A coding task in this project.",
    commands="What earlier runs found here:",
    corrections="What users have asked for here:",
    withdrawn="Withdrawn: newer runs contradict what was known.",
    facts={
        "tests": "Run the tests with `{what}`",
        "build": "Build with `{what}`",
        "lint": "Check the code with `{what}`",
        "first": "`{other}` failed until `{what}` had been run",
        "script": 'In a script of your own, use `{what}`, or it may fail with "{other}"',
        "missing": "There is no `{what}` command",
        "use": "Use `{what}`, not `{other}`",
        "said": '"{what}"',
    },
    line="\n- {fact} ({runs}).",
    target=" For example on `{target}`.",
    folder=" It was run in `{folder}`.",
    code=" For example: `{code}`",
    in_vain=" `{other}` does not work.",
    instead=" Use `{other}`.",
    said=' In their words: "{said}"',
)

_CHINESE = Wording(
    situation="本项目中的编程任务。",
    commands="此前的运行在这里发现：",
    corrections="用户在这里提出过的要求：",
    withdrawn="已撤回：较新的运行与已知情况不符。",
    facts={
        "tests": "用 `{what}` 运行测试",
        "build": "用 `{what}` 构建",
        "lint": "用 `{what}` 检查代码",
        "first": "`{other}` 在执行 `{what}` 之后才成功",
        "script": "自己写脚本时要用 `{what}`，否则可能报错“{other}”",
        "missing": "没有 `{what}` 命令",
        "use": "用 `{what}`，不要用 `{other}`",
        "said": "“{what}”",
    },
    line="\n- {fact}（{runs}）。",
    target="例如针对 `{target}`。",
    folder="运行目录是 `{folder}`。",
    code="例如：`{code}`",
    in_vain="`{other}` 不可用。",
    instead="改用 `{other}`。",
    said="原话：“{said}”",
)


def wording_in(language: str) -> Wording:
    return _CHINESE if language == "zh" else _ENGLISH
