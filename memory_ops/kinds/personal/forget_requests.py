"""Finding where a user asks, in their own voice, to have something forgotten."""

import re

from memory_ops.text.personal.speech import sentences_in

LAST_SAID, EVERYTHING = "<that>", "<everything>"

_MAY_ASK = re.compile(r"forget|remember|delete|remove|erase|wipe|忘|删|记|清除", re.I)
_POLITELY = (
    r"(?:(?:please|pls|kindly|just|now|also|and|but|so|actually|oh|ok(?:ay)?|sorry|wait|hey|no),? "
    r"|(?:can|could|would|will) you |i(?: want| need|['’]d like| would like) you to |you can ){0,4}"
)
_I_SAID = (
    r"i(?:['’]ve| have| had| just| ever)* (?:said|told you|mentioned|shared|wrote)(?: to you)?"
    r"(?: earlier| before| yesterday| just now)?"
)
_TOLD = (
    rf"(?:what(?:ever)?|(?:all|everything|anything|the \w+)(?: that)?) (?:{_I_SAID}"
    r"|you(?:['’]ve| have)? (?:know|remember|stored|saved|learned))"
)
_END = r"(?=[,.!?;]|\s(?:please|and|but|because)\b|\s[-–—]|$)"
_TOPIC = rf"(?P<topic>[^,;!?]+?)(?:(?=\.(?!\w))|(?!\.){_END})"
_ABOUT = r"(?:about|regarding|concerning|on|of)"
# A bare "Don't remember my password" has only dropped its "I".
_UNLEARN = (
    r"(?:forget|stop remembering|(?<=please )(?:don['’]t|do not) remember"
    r"|i(?:['’]d| would) (?:rather|prefer) you (?:didn['’]t|did not|not) remember"
    r"|i (?:don['’]t|do not|no longer) want you to remember)"
)
_DELETE = r"(?:delete|remove|erase|wipe)"
_EN = (
    rf"(?:{_UNLEARN}(?: about)?|{_DELETE}) {_TOLD} {_ABOUT} {_TOPIC}",
    rf"(?:{_UNLEARN}|{_DELETE}) (?P<all>(?:all|everything) (?:{_I_SAID}|you know)){_END}",
    rf"(?:{_UNLEARN}(?: about)?|{_DELETE}) (?:{_TOLD}|my (?:last"
    rf"|previous) (?:message|remark)){_END}",
    rf"{_DELETE} {_TOPIC.partition('+?)')[0]}+?) from (?:your )?memor(?:y|ies)",
    rf"{_DELETE} (?:your |the |any |all )?memor(?:y|ies) {_ABOUT} {_TOPIC}",
    rf"{_UNLEARN} (?:about )?(?:that|this|(?:that )?{_I_SAID} (?:that|this|it|anything)){_END}",
    rf"{_UNLEARN} (?:that )?{_I_SAID}(?: that| {_ABOUT})? {_TOPIC}",
    rf"{_UNLEARN} (?:(?:all|everything|anything|the \w+) about |(?:the fact )?that (?=i\b|my |we\b)"
    rf"|(?:about )?(?=my |our )|about (?=(?-i:[A-Z])\w+\W*$)|(?=(?:where|who"
    rf"|what|how \w+) (?:i|my|we)\b)){_TOPIC}",
)
_ZH_POLITELY = r"(?:请|麻烦|你|您|帮我|能不能|可以|还是|我想让|我希望)*"
_ZH_FORGET = r"(?:忘[掉记了]|(?:别|不要)再?记[住着得])"
_ZH = (
    rf"{_ZH_FORGET}(?P<topic>(?=[我关刚这那之所])[^，。！？]+)",
    r"(?:删[掉除]|清除)(?P<topic>[^，。！？]*(?:说[过的]|告诉|记忆)[^，。！？]*)",
    r"把(?P<topic>[^，。！？]+?)(?:都|全部)?(?:忘[掉记了]|从你?的?记忆[里中]删"
    r"|(?<=记忆)(?:删|清除))[^，。！？]*",
)
_REQUESTS = [
    *(re.compile(rf"(?:^|(?<=, )(?=please )){_POLITELY}{form}", re.I) for form in _EN),
    *(re.compile(rf"(?:^|(?<=，)){_ZH_POLITELY}{form}") for form in _ZH),
]
# In Chinese "I forgot" drops its "I", and 忘了 is the usual word for it.
_ZH_FORGOT = re.compile(r"忘记?了(?!.*(?:吧|说过|说的|告诉你的))|把.*忘记?了$")
_ZH_PADDING = re.compile(
    r"我?(?:刚才|刚刚|之前|以前)?(?:[跟和对]你)?(?:说过?|告诉过?你"
    r"|提到?过?)的?|刚才|关于|有关|所有|一切|全部"
    r"|的?(?:事情?|信息|内容|记忆|话)|[这那][个件些句]?|[吧吗了的]"
)
_REPORTED = re.compile(
    r"[:：](?!\d|//)|\b(?:said|says|wrote|told \w+),|说，|^\W*(?:if|when)\b", re.I
)
_GOES_ON = re.compile(r"\W*(?:(?:and|but|because) )?(?=(?:i|we|my)\b|我)", re.I)
_MORE = re.compile(r"\b(?!please|thanks?|you)\w")
_HOW = re.compile("怎么|如何")
_OF_MEMORY = re.compile(r"said|told|mentioned|know|remember|memor|说|告诉|记忆", re.I)
_OWN_REMARK_CHARS = 25


def without_requests(text: str) -> tuple[str, list[str]]:
    """What else a message says, and each thing that it asks to have forgotten."""
    if not _MAY_ASK.search(text):
        return text, []
    kept, topics, done = "", [], 0
    for sentence in sentences_in(text):
        asked = next(filter(None, (form.search(sentence[0]) for form in _REQUESTS)), None)
        if asked is None or _ZH_FORGOT.match(asked[0]):
            continue
        start, end = (sentence.start() + at for at in asked.span())
        if _REPORTED.search(sentence.string[:start]):
            break
        topic = _topic(asked, text[sentence.start() :])
        # "Forget that, let's use Rust" changes a plan. Only a request about memory may go on.
        goes_on_to_more = _MORE.search(text[end : sentence.end()]) or _HOW.search(asked[0])
        if goes_on_to_more and (
            topic in (LAST_SAID, EVERYTHING) or not _OF_MEMORY.search(asked[0])
        ):
            continue
        kept += text[done:start]
        if topic == LAST_SAID and len(kept) > _OWN_REMARK_CHARS:
            # It takes back the sentence before it.
            kept = kept[: max((each.start() for each in sentences_in(kept)), default=0)]
        else:
            topics.append(topic)
        goes_on = _GOES_ON.match(text, end, sentence.end())
        done = goes_on.end() if goes_on else sentence.end()
    return (kept + text[done:]).strip(), topics


def _topic(asked: re.Match[str], sentence: str) -> str:
    if "topic" not in asked.groupdict():
        return EVERYTHING if asked.lastgroup == "all" else LAST_SAID
    words = sentence[slice(*asked.span("topic"))]
    topic = _ZH_PADDING.sub("", words).strip()
    if topic.casefold() in ("me", "myself", "我") or (
        not topic and re.search("所有|一切|全部", words)
    ):
        return EVERYTHING
    return LAST_SAID if topic.casefold() in ("", "that", "this", "it") else topic
