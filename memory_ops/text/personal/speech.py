"""The sentences that someone says in their own voice, without what they quote or paste."""

import re

_READ_CHARS = 8_000
_QUOTED = re.compile(
    r"(?s:```.*?(?:```|\Z))|`[^`\n]*`|(?m:^[ \t]*>.*$)|(?s:<([A-Za-z][\w-]*)[^<>]*>.*?(?:</\1>|\Z))"
    r'|"[^"]*"|“[^”]*”|「[^」]*」|『[^』]*』|(?<!\w)[\'‘](?:[^\'’\n]|(?<=\w)[\'’](?=\w))*[\'’](?!\w)'
)
_PASTED = re.compile(
    r"(?:\b(?:sa(?:id|ys)|wr(?:ote|ites)|reads|sent|e-?mail|message|text|letter|article|page|post"
    r"|review|document|transcript|output|translate|summari[sz]e|proofread|rewrite|story|lyrics)\b"
    r"|说|写|翻译|总结|润色|邮件|消息|文章|如下)[^.:：。\n]{0,60}[:：](?!\d|//)(?s:.*)"
    r"|\b(?:translate|proofread|rewrite|summari[sz]e) (?:this|the following)\b(?s:.*)"
    r"|(?m:^(?:-{3,}|From: ))(?s:.*)",
    re.I,
)
_BLANKS = re.compile("…+")
_SENTENCE = re.compile(r"(?=\S)(?:[^.!?;。！？；\n]|\.(?=\w)|(?<=\b[DM]r)\.)+[.!?;。！？；]*")
_WORDS_OF_A_NAME = 3


def own_sentences(text: str) -> list[str]:
    return [_BLANKS.sub("…", found[0]).strip() for found in sentences_in(text)]


def sentences_in(text: str) -> list[re.Match[str]]:
    """Each with its place in `text`. What it quotes is blanked out."""
    text = _QUOTED.sub(_unless_a_name, text[:_READ_CHARS])
    return list(_SENTENCE.finditer(_PASTED.sub("", text)))


def _unless_a_name(quoted: re.Match[str]) -> str:
    """`Always use "uv"` needs its last word."""
    is_short = len(quoted[0]) <= 30 and len(quoted[0].split()) <= _WORDS_OF_A_NAME
    is_name = is_short and not re.search(r"[<>\n.!。，,]", quoted[0])
    return quoted[0] if is_name else "…" * len(quoted[0])
