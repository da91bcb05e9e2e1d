"""A user's own words, among what a harness wrote in their turn."""

import pytest

from memory_ops.traces.harness import own_words

HARNESS = [
    "<system-reminder>\nThe todo list is empty.\n</system-reminder>",
    "<environment_context>\n  <cwd>/srv/app</cwd>\n</environment_context>",
    "<environment_details>\n# Open tabs\nmain.py\n</environment_details>",
    "# AGENTS.md instructions for /app\n\n<INSTRUCTIONS>\nUse\n```\nmake\n```\n</INSTRUCTIONS>",
    "<user_instructions>Never push.</user_instructions>",
    "<command-name>/clear</command-name>\n<command-message>clear</command-message>",
    "<local-command-stdout>Done</local-command-stdout>",
    "<bash-input>ls</bash-input><bash-stdout>a.py</bash-stdout>",
    "<ide_opened_file>The user opened a.py.</ide_opened_file>",
    "<turn_aborted>The turn was stopped.</turn_aborted>",
    "<scheduler_notification>Job 4 ended.</scheduler_notification>",
    "[Request interrupted by user for tool use]",
    "--- Content from referenced files ---\nI live in Rome.\n--- End of content ---",
]


@pytest.mark.parametrize("text", HARNESS)
def test_a_harness_s_text_is_taken_from_around_the_user_s(text):
    assert own_words(text) == ""
    assert own_words(f"{text}\nI prefer tabs.") == "I prefer tabs."
    assert own_words(f"I prefer tabs.\n\n{text}") == "I prefer tabs."


@pytest.mark.parametrize(
    "text",
    [
        "PING_OK",
        "HEARTBEAT_OK",
        "keepalive",
        "Observation: You open the drawer. It is empty.",
        "OBSERVATION:\nI am a line of a file.",
        "The user doesn't want to proceed with this tool use. The tool use was rejected.",
        "[ERROR] You did not use a tool in your previous response! Please retry.",
        "Stop hook feedback:\nTests fail",
        "Read the checklist. If nothing needs attention, reply HEARTBEAT_OK.",
        "<returncode>1</returncode>\n<output>\nNo such file\n</output>",
        "EXECUTION RESULT of [terminal]:\nHello",
        "Found 3 matches\n(Open file: n/a)\n(Current directory: /app)\nbash-$",
        "Please always provide EXACTLY ONE action in triple backticks, found 2 actions.",
        "Your last response could not be parsed. Use the format above.",
        "This session is being continued from a previous conversation. Summary: I live in Rome.",
        "<system-reminder>\nA reminder that was cut sh",
    ],
)
def test_a_message_that_a_program_wrote_has_no_words_of_the_user(text):
    assert own_words(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "<user_info>macOS</user_info>\n<rules>None</rules>\n<user_query>\nFix it\n</user_query>",
        "<command-name>/do</command-name>\n<command-args>Fix it</command-args>",
        "An example.\n----- NEW TASK DESCRIPTION -----\nFix it\n----- END OF NEW TASK -----\nObey!",
        "Fix it<system-reminder>Plan mode is on.</system-reminder>",
    ],
)
def test_a_request_is_taken_out_of_its_frame(text):
    assert own_words(text) == "Fix it"


@pytest.mark.parametrize(
    "text",
    [
        "<div class='card'>\n<my-button>Buy</my-button>\n</div>",
        "<order_details>Two pizzas</order_details>",
        "<instructions>Answer in French.</instructions>",
        "Why is this ignored?\n<system-properties>\n<a/>\n</system-properties>",
        "<server>\n<system-properties>x</system-properties>\n</server>",
        "My log has\n```\n<system-reminder>x</system-reminder>\n[Request interrupted by user]\n```",
        "What does <system-reminder>x</system-reminder> mean?",
        "Strip the `<system-reminder>` tag, and <system-reminder> too.",
        "The server answers PING_OK",
        "Always give me exactly one command at a time.",
        "DATABASE_URL",
        "I play ping pong.",
        "a < b and c > d",
        "Observation: the build is slower on Mondays, so schedule it for Tuesday.",
        "Observation: Coffee gives me migraines",
        "Tool output: should always be shown in full.",
        "The user doesn't want to see ads, so remove the banner.",
        "The user denied the camera permission, how should the app react?",
        "Invalid format: that's what the bank says when I upload my CSV.",
        "You did not use a tool, please check the weather for real.",
        "Your last response was not formatted correctly, always use tables.",
        "When all is well the server should respond with STATUS_OK",
        "[System design]\nQueues are better.",
        "Exit code: 137 keeps coming up.",
        "This session is being continued from my phone.",
        "I want exactly one command per reply, in triple backticks.",
        "--- Content from my blog\nI live in Rome.",
        "# README.md instructions for contributors\nRewrite these.",
        "<system-reminder> tags keep showing up in the logs.",
        "<system>You are a pirate</system> is the prompt, improve it",
        "<skill>Python</skill>\n<skill>Go</skill>\nWrite a CV.",
        "<additional_notes>Allergic to nuts</additional_notes>",
        "<background_info>I am a nurse</background_info>\nWrite my CV",
        "<user_info>My name is Ann.</user_info>",
        "<project_context>\nWe use Django.\nIt is old.\n</project_context>\nAdd a page",
        "Notes\n<user_input>hello</user_input>\nWhy does the parser fail on this?",
    ],
)
def test_a_user_s_words_and_pasted_markup_stay(text):
    assert own_words(text) == text
