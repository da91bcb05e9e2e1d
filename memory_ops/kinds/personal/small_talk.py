"""Telling a message that says something from a greeting or a nod.

A message that is dropped can't be found again, so only one made wholly of these words is.
"""

import re
import unicodedata

_PLEASANTRY = re.compile(
    r"(?:ok(?:ay)?|k|y(?:es|eah|ep|up)|no(?:pe)?|nah|sure|right|al(?:l )?right|fine|good|great"
    r"|cool|nice|perfect|awesome|wow|oh|ah|h+m+|uh|um|(?:ha){2,}|lol|please|sorry|exactly"
    r"|hi|hello|hey|(?:good )?(?:morning|afternoon|evening|night)|(?:good)?bye|cheers|there"
    r"|thanks?(?: you)?(?: (?:so|very) much| a lot| again)?|thx|ty|you(?: are|'re) welcome"
    r"|no problem|got it|i see|understood|of course|(?:that )?(?:sounds (?:good|great)|makes sense)"
    r"|go (?:on|ahead)|continue|see (?:you|ya)(?: later| soon)?|take care|you too|and you"
    r"|how are you(?: doing| today)?|how's it going|what's up|have a (?:good|great|nice) day"
    r"|gracias|hola|merci|bonjour|danke|hallo|grazie|ciao|obrigad[oa]|sí|oui|ja)(?![a-z0-9'])"
    r"|[你您早]好|早上好|晚上好|早安|晚安|再见|拜拜|谢谢[你您]?|多谢|感谢|不客气|没问题|没关系|在吗"
    r"|知道了|明白了?|收到|继续|可以|好的|是的|对的|不是|不用了?|太好了|[好对行嗯哦噢啊呀吧啦哈嗨呢吗]"
    r"|\[(?:input_)?(?:image|audio|video|file|document)(?:_url)?\]"
)
_LONGEST = 200


def is_small_talk(text: str) -> bool:
    if len(text) > _LONGEST:
        return not any(character.isalnum() for character in text)
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    position = 0
    while position < len(plain):
        if pleasantry := _PLEASANTRY.match(plain, position):
            position = pleasantry.end()
        elif plain[position].isalnum():
            return False
        else:
            position += 1
    return True
