import re
from pathlib import Path

import pytest

from memory_ops.models.errors import SettingsError
from memory_ops.settings.flows import FlowSettings
from memory_ops.settings.prompts import checked
from memory_ops.settings.steps import FixedStep, PromptedStep
from remq._config import load_settings

GUIDE = (Path(__file__).parents[3] / "docs" / "flows.md").read_text("utf-8")
STEPS = [(f, name, step) for f, flow in FlowSettings() for name, step in flow]
LLM = "llm: {model: m, api_key: k}\n"


def loaded(text):
    Path("remq.yaml").write_text(text, "utf-8")
    return load_settings("remq.yaml")


def refusal(text):
    with pytest.raises(SettingsError) as caught:
        loaded(text)
    return str(caught.value)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (
            "rerenk: {enabled: true}",
            r"rerenk \(remq.yaml:2\).* nearest is flows.retrieval.rerank\.",
        ),
        ("rerank: {promt: x}", r"rerank.promt .* nearest is flows.retrieval.rerank.prompt\."),
        ("rerank: {model: x}", r"nearest is flows.retrieval.rerank.llm.model\."),
        ("rerank: true", "such as `enabled: "),
        (
            "rewrite: {prompt: Give guidence.}",
            r"rewrite: .* `guidance` \(it has `guidence`\), `used`",
        ),
        ("rerank: {prompt: 'useful for {query}'}", r"placeholder \{query\}.* is \{default\}"),
        (
            "rerank: {prompt_file: mien.txt}",
            r"rerank: cannot read .*mien.txt.* nearest is mine.txt",
        ),
        ("rerank: {prompt_file: mine.txt}", "mine.txt is not UTF-8"),
        ("rerank: {prompt_file: empty}", "lacks `useful`"),
        ("rerank: {prompt_file: .}", "cannot read the prompt_file"),
        ("rerank: {prompt: useful, prompt_file: mine.txt}", "not both"),
        ("rerank: {llm: {api_key: k}}", "rerank.llm: .* needs its own base_url"),
        ("rerank: {enabled: on, llm: {base_url: 'http://127.0.0.1'}}", "rerank: .* name the model"),
    ],
)
def test_a_mistake_in_a_step_is_named_at_start(steps, expected):
    Path("mine.txt").write_bytes("useful café".encode("latin-1"))
    Path("empty").touch()
    assert re.search(expected, refusal(f"{LLM}flows: {{retrieval: {{{steps}}}}}"))


@pytest.mark.parametrize(
    ("flows", "expected"),
    [
        ("retrieval: {rerank: {enabled: true}}", "flows.retrieval.rerank needs an LLM"),
        ("profile: {edit_profile: {llm: {model: m}}}", "flows.profile.edit_profile needs an LLM"),
        ("trajectories: {extract: {enabled: false}}", "flows.trajectories would learn nothing"),
        ("conversations: {keep_statements: {enabled: no}}", "conversations would learn nothing"),
    ],
)
def test_steps_that_cannot_work_without_an_llm_say_so(flows, expected):
    assert expected in refusal(f"flows: {{{flows}}}")


def test_redaction_and_grounding_cannot_be_switched_off():
    fixed = [(flow, name) for flow, name, step in STEPS if isinstance(step, FixedStep)]
    assert {("trajectories", "redact"), ("trajectories", "ground")} <= set(fixed)
    for flow, name in fixed:
        assert refusal(f"flows: {{{flow}: {{{name}: {{enabled: off}}}}}}").startswith(
            f"flows.{flow}.{name}.enabled (remq.yaml:1): this step cannot be switched off"
        )


def test_a_prompt_file_is_found_beside_the_settings_and_read_once():
    Path("etc").mkdir()
    Path("etc/remq.yaml").write_text("flows: {retrieval: {rerank: {prompt_file: mine.txt}}}")
    Path("etc/mine.txt").write_text("列出useful的编号。", "utf-16")
    step = load_settings("etc/remq.yaml").flows.retrieval.rerank
    Path("etc/mine.txt").unlink()

    assert step.instructions == "列出useful的编号。"


def test_the_example_in_the_docs_loads_and_variables_add_to_it(monkeypatch):
    monkeypatch.setenv("REMQ_FLOWS__TRAJECTORIES__JUDGE_LESSONS__LLM__TEMPERATURE", "0")
    monkeypatch.setenv("REMQ_FLOWS__RETRIEVAL__REWRITE__ENABLED", "true")
    flows = loaded(re.search(r"```yaml\n(.*?)```", GUIDE, re.S)[1]).flows

    own = flows.trajectories.judge_lessons.llm
    assert (own.model, own.temperature, flows.retrieval.rewrite.enabled) == ("large-model", 0, True)
    built_in = FlowSettings().trajectories.write_lessons.instructions
    assert flows.trajectories.write_lessons.instructions.startswith(f"{built_in}\nOur agents")


def test_built_in_prompts_pass_their_own_check_and_the_docs_list_the_fields():
    for _, name, step in STEPS:
        assert f"| `{name}` " in GUIDE
        if isinstance(step, PromptedStep):
            assert checked(step.instructions, "", step.reply_fields) == step.instructions
            assert f"| `{name}` | `{'`, `'.join(step.reply_fields)}` |" in GUIDE
