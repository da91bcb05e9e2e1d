"""Taking secrets out of spans before they are stored, though the conversation isn't whole yet."""

from dataclasses import dataclass, replace

from memory_ops.models.messages import Message
from memory_ops.models.tool_definitions import definitions_in
from memory_ops.text.redaction import REDACTED, ConversationRedactor, redact_json
from memory_ops.traces.otel_content import Told
from memory_ops.traces.told_secrets import ToldSecrets
from memory_ops.traces.transcripts import redacted_messages


@dataclass(frozen=True)
class Redacted:
    told: Told
    told_a_secret: bool
    is_unchecked: bool
    """A tool's span that came without the conversation, and so may repeat a secret from it."""


def secrets_told_in(spans: list[Told]) -> ToldSecrets:
    secrets = ToldSecrets()
    for span in spans:
        secrets.note(span.given)
    return secrets


def without_repeats(span: Told, secrets: ToldSecrets) -> Told:
    given, said = secrets.removed_from(span.given), secrets.removed_from(span.said)
    return span.model_copy(update={"given": given, "said": said})


def redacted(spans: list[Told], secrets: ToldSecrets) -> list[Redacted]:
    """One trace's. A tool's span is read as going on from the model's span before it."""
    done: list[Redacted] = []
    redactor, reading = ConversationRedactor(), None
    for span in sorted(spans, key=lambda span: span.start.timestamp() if span.start else 0):
        if span.given and span.id != reading:
            redactor, reading = ConversationRedactor(), span.id
        given, said = (
            [Message.model_validate(each) for each in redacted_messages(messages, redactor)]
            for messages in (span.given, span.said)
        )
        tools = definitions_in(redact_json([tool.model_dump() for tool in span.tools]))
        # The user is kept beside the trace.
        told = span.model_copy(update={"given": given, "said": said, "tools": tools, "user": None})
        has_secret = any(each.role == "user" and REDACTED in each.content for each in given)
        done.append(Redacted(told, has_secret, span.kind == "tool" and reading is None))
    if any(each.told_a_secret for each in done):  # not every span repeats the whole conversation
        return [replace(each, told=without_repeats(each.told, secrets)) for each in done]
    return done


def without_text(tool: Told) -> Told:
    """The model's spans hold the same arguments and result."""
    bare = tool.model_copy(deep=True)
    made, result = bare.said
    made.tool_calls[0].arguments, result.content = {}, ""
    return bare
