"""Finding what stays true of someone, and matters whatever they ask next."""

import re

from memory_ops.text.personal.speech import own_sentences
from memory_ops.text.personal.subjects import (
    RETRACTS,
    is_of_someone_else,
    names_a_relative,
    subjects_of,
)
from memory_ops.text.terms import terms

TOPICS = {
    (ALLERGIES := "Allergies"): "allergy",
    (HEALTH := "Health"): "health",
    (ACCESS := "Access needs"): "access",
    (DIET := "Diet"): "diet",
    (HOME := "Home"): "home",
    (INSTRUCTIONS := "Instructions"): "replies",
}
"""The profile's headings, gravest first, each with its nearest subject."""
GRAVE = (ALLERGIES, HEALTH, ACCESS)
RETRACTION = "Retraction"
"""No topic, but it may take back what was said under one."""

_LINE_CHARS = 240
# "Never touch the tests" in a long brief is about that task.
_MOST_CHARS_AROUND_AN_INSTRUCTION = 1_000

_I = r"\b(?:i|we|the user)"
_AM = rf"(?:{_I}(?:['’](?:m|re)| am| are| is)|\bim|{_I}(?:['’]ve| have| has) (?:been|gone|become))"
_HAVE = rf"{_I}(?:['’]ve| \w+ly| also| now| still| do| don['’]t| no longer)*(?: got| ha(?:ve|s))"
_SOME = r"(?: [\w'’-]+){0,3}?"
_ME = r"(?:我|用户|本人|^)"
_CONDITION = (
    r"(?:diabet\w+|asthma\w*|epilep\w+|cancer|migraines|arthritis|adhd|autis\w+|ptsd|ocd|bipolar"
    r"|depression|anxiety|hypertension|blood pressure|cholesterol|pacemaker|crohn\S*|parkinson\S*"
    r"|lupus|gout|ibs|copd|hiv|eczema|insomnia|apno?ea|seizures|an(?:a)?emi[ac]|dementia|pregnant"
    r"|immunocompromised|chronic \w+|\w+ (?:disease|disorder|syndrome|deficiency|transplant)"
    r"|(?:heart|kidney|liver|lung|thyroid|medical) (?:condition"
    r"|failure|problems?)|bad (?:back|knee)"
    r"|\w{3,}(?:itis|[^n]osis|a?emia|algia|pathy(?<!empathy)(?<!sympathy)|philia|thyroidism))\b"
)
_ALLERGEN = r"(?:\w*nuts?|shellfish|shrimps?|prawns?|eggs?|milk|dairy|sesame|soy|gluten|wheat|bee)"
_FOOD = r"(?:meat|pork|beef|fish|seafood|chicken|dairy|gluten|sugar|eggs|alcohol)"
_PATTERNS = {
    ALLERGIES: (
        r"\ballerg(?:ic|y|ies)\b|anaphyla|epi-?pen|(?:lactose|gluten|food|dairy).intoleran"
        r"|intolerant to|\bco?eliac|\b(?:throat|face|lips|tongue) (?:\w+ )?(?:swell|clos)"
        rf"|\bin hives|gives? me (?:hives|a rash)|\b{_ALLERGEN}\b.{{0,40}}\b(?:kill|hospital|fatal"
        rf"|deadly|sick|ill|reaction)|\b(?:can(?:no|['’])t (?:eat|have)|react\w*{_SOME} to)"
        rf"{_SOME} {_ALLERGEN}\b|过敏|不耐受|[吃喝碰].{{0,10}}(?:休克|起疹|要命|没命|致命|喘不)"
    ),
    ACCESS: (
        rf"(?:{_I}|\bmy|{_AM}){_SOME} (?:wheelchair|screen.?reader|hearing aids?|guide dog|crutches"
        r"|service dog|mobility|braille|sign language|step-free|captions|large print|low vision"
        r"|dyslexia|walking (?:stick|frame)|a (?:cane|walker))\b"
        rf"|{_AM}(?: \w+ly)? (?:deaf|blind|colou?r.?blind|dyslexic|disabled|hard of hearing"
        rf"|\w+ impaired|partially sighted)\b|{_I} can(?:no|['’])t{_SOME} (?:stairs|walk far)"
        rf"|{_ME}.{{0,8}}(?:轮椅|拐杖|助听器|读屏|屏幕阅读|导盲犬|色盲"
        rf"|色弱|失明|盲人|[听视]障|耳聋|听力不好|行动不便"
        r"|腿脚不|残疾|无障碍|阅读障碍)"
    ),
    HEALTH: (
        rf"(?:{_HAVE}|{_AM}|{_I} (?:suffers?|lives?) (?:from|with)){_SOME} {_CONDITION}"
        rf"|\bmy (?:\w+ )?{_CONDITION}|(?:{_I}|^)\S*{_SOME} ?diagnosed (?:me )?(?:with|as)"
        rf"|(?:{_I} (?:\w+ )?takes?|{_AM} (?:on|taking)|\bme (?:on"
        rf"|(?:over )?to|off)){_SOME} (?:\d+ ?mg|insulin"
        r"|medication|blood thinners?|chemo\w*|dialysis|anti\w+(?:ants|ics)|warfarin|lithium"
        r"|\w+(?:pril|statin|olol|formin|oxetine|azole|sartan|dipine|aline|oxine))\b"
        rf"|{_ME}(?:[有得患是]|.{{0,4}}(?:查出|确诊|患有|得了)).{{0,6}}(?:[^毛]病"
        rf"|症|癌|炎|高血[压脂]|哮喘|癫痫|痛风"
        rf"|脂肪肝|贫血|乙肝|甲[亢减])|{_ME}.{{0,4}}(?:怀孕"
        rf"|在[吃服].{{0,8}}药|服用|胰岛素|起搏器|透析|化疗)"
    ),
    DIET: (
        rf"(?:{_AM}|{_I} (?:went|became|keeps?|eats?|only eat)){_SOME} (?:vegan|vegetarian"
        r"|pesc[ae]tarian|halal|kosher|keto|teetotal|sober|\w+(?<=gluten)-free|dairy-free)\b"
        rf"|{_I}\S*{_SOME} (?:(?:don['’]t|not|never|no longer|can['’]t) (?:eat|drink)s?"
        rf"|(?:started|stopped|quit|gave up|back to) eating|gave up){_SOME} {_FOOD}\b"
        rf"|\b(?:eat(?:ing)? {_FOOD} (?:again|now)|{_FOOD} is back)\b"
        rf"|{_ME}.{{0,5}}(?:吃素|素食|清真|忌口|(?:不|开始|不能)吃.{{0,2}}(?:肉|鱼|海鲜|辣|香菜))"
    ),
    HOME: (
        rf"(?:(?:{_I}|{_AM})(?: \w+ly| now| still| also| both)? (?:liv(?:es?|ing)|based|resides?"
        r"|settled) (?:in|at|near|on)\b(?! (?:an?|the(?! (?-i:[A-Z]))|my|fear|hope)\b)"
        rf"|(?:{_I}\S*(?: ha(?:ve|s)| \w+ly| just| all)*"
        rf"|^(?:just )?)\s?(?:moved|relocated|emigrated)"
        r"(?: back| house| here)?(?: from [\w ]{2,30})? to(?= the (?-i:[A-Z])| (?-i:[A-Z]))"
        r"|\b(?:my|our) (?:new |home )*(?:address|home|house|flat"
        r"|apartment) is(?: now)?(?: in| at| \d)"
        r"|\b(?:my|our) new (?:home|house|flat|apartment|place) in)"
        rf"|{_ME}(?:们|家|现在|目前|已经|刚|最近|全家|又"
        rf"|[上去今][个]?[周月年](?: ?\(.{{4,24}}\))?)*"
        r"(?:住在|住(?=\w{2,3}[。，]?$)|搬家?[到去来回]|定居|移居)|我家在|我的?(?:家庭)?[地住]址是"
    ),
    INSTRUCTIONS: (
        r"(?:^|[,:—] |\b(?:please|you (?:should|must|can)|you to|(?:shall|should) i|me to) )"
        r"(?:(?:and|also|but|oh),? )?(?:always|never(?! (?:mind|again|say never|give up))) "
        r"(?!\w+(?:[^e]ed|ful|ous|[^r]ing)\b|(?:been|had|thought|seen|heard|knew|done|felt|was|got"
        r"|good|great|nice|happy|glad|fun|here|there|an?|the|so|too|up|love|in|on|have)\b)\w"
        r"|\b(?:from now on|in (?:the )?future,|going forward|by default,|don['’]t ever|do not ever"
        r"|under no circumstances)|^(?:please |just )?call me (?-i:[A-Z])"
        rf"|{_I} (?:always|never) (?:want|prefer|need)|^(?:whenever|every time) (?:you|i ask)"
        r"|^(?:please )?(?:remember|don['’]t forget|keep in mind)(?: that"
        r"|:|,)? (?:i|my|to always)\b"
        r"|(?:以后|今后|从现在[起开]|每次|永远|始终|一律|总是|默认)(?:.{0,8}(?:请"
        r"|不要|别|都要|都用|给我|帮我|叫我|回[答复]))"
        r"|请(?:你)?(?:以后|始终|总是|永远|一直|每次|务必|记住)"
        r"|千万(?:不要|别)|绝对不要|^记住|^请?叫我"
    ),
}
_FINDERS = {topic: re.compile(pattern, re.I) for topic, pattern in _PATTERNS.items()}
_CLAUSE_END = re.compile(r",? (?:and|but) (?=(?:i|we|my)\b)|，(?=我)", re.I)
_NOT_ASSERTED = re.compile(
    r"^(?:if|suppose|imagine|pretend|what|how|why|is|are|do|does|can|could|write|explain|list"
    r"|tell me|find|add|create)\b(?!.*\b(?:i['’]m|i am|i have|always|never)\b)"
    r"|\b(?:if|wish|pretend|imagine|suppose) (?:that )?(?:i"
    r"|we)\b|^(?:如果|假如|要是)|什么是|[吗呢]\W*$",
    re.I,
)
_PERSONAL = re.compile(r"\b(?:i|im|me|my|we|our|user)\b|^(?:\w+ )?allerg|[^\x00-\u2fff]", re.I)
_ANSWER = re.compile(r'Asked "(.*)", answered: (.*)', re.S)
_YOU = {"are you": "I am", "do you": "I", "have you": "I have", "your": "my"}
_NO_PLACE = frozenset({"programming", "editor", "hosting", "database", "computer", "phone"})
# "We moved to Slack" has the shape of a move.
_NO_PLACE_EITHER = re.compile(
    r"\bto (?:the )?(?:slack|teams|zoom|discord|signal|whatsapp|telegram|notion|jira|linear|trello"
    r"|asana|confluence|git\w*|bitbucket|figma|salesforce|hubspot|zendesk|shopify|stripe|gmail"
    r"|outlook|proton\w*|google|microsoft|apple|dropbox|spotify|netflix|marketing|sales|finance"
    r"|hr|it|engineering|support|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|q[1-4]|plan [a-z]"
    r"|\w+ (?:team|department|plan|tier|branch))\b(?! [a-z]*(?:street|road|avenue))",
    re.I,
)
_NAMES_AN_ALLERGEN = re.compile(
    r"(?:allerg\w+|intolerant)(?: to| includes?|:) (?:the |an? )?([\w-]+(?: [\w-]+)?)"
    rf"|\b([\w-]+) allergy|\b({_ALLERGEN})\b|对(.{{1,12}}?)过敏",
    re.I,
)
_OPEN_QUESTIONS = {HOME: re.compile(r"\b(?:where|city)\b.*\b(?:live|based)\b|住在?哪", re.I)}


def as_answer(question: str, answer: str) -> str:
    return f'Asked "{question}", answered: {answer}'


def standing_in(text: str) -> dict[str, str]:
    """For each topic that `text` speaks of, the words that do."""
    if answered := _ANSWER.fullmatch(text):
        return dict.fromkeys(_topics_asked(answered[1]), text[: 2 * _LINE_CHARS])
    found: dict[str, list[str]] = {}
    for sentence in own_sentences(text):
        clauses = _CLAUSE_END.split(sentence)
        apart = {_topic(clause) for clause in clauses} - {None}
        # Only a sentence on two topics is cut, since each may change without the other.
        for part in clauses if len(apart) > 1 else [sentence]:
            topic = _topic(part) or (next(iter(apart)) if len(apart) == 1 else None)
            if topic is None and RETRACTS.search(part):
                topic = RETRACTION
            if topic and (topic != INSTRUCTIONS or len(text) <= _MOST_CHARS_AROUND_AN_INSTRUCTION):
                found.setdefault(topic, []).append(_around(topic, part))
    return {topic: " ".join(parts)[: 2 * _LINE_CHARS] for topic, parts in found.items()}


def clauses_in(text: str) -> list[str]:
    return [clause for sentence in own_sentences(text) for clause in _CLAUSE_END.split(sentence)]


def gist_of(topic: str, words: str) -> str:
    """The allergen or the condition, so that much talk of one never crowds out another."""
    if topic not in GRAVE or not (found := _FINDERS[topic].search(words)):
        return words
    if topic != ALLERGIES:
        return " ".join(terms(found[0])[-1:])
    named = ["".join(each) for each in _NAMES_AN_ALLERGEN.findall(words)]
    is_passing = re.search("allerg|过敏|epi-?pen", found[0], re.I)
    return " ".join(terms(" ".join(named))) if named or is_passing else words


def _topic(clause: str) -> str | None:
    if _NOT_ASSERTED.search(clause):
        return None
    topic = next((topic for topic, finder in _FINDERS.items() if finder.search(clause)), None)
    if topic == ALLERGIES:  # whoever orders dinner needs a child's too
        return topic if _PERSONAL.search(clause) else None
    if topic == HOME and (subjects_of(clause) & _NO_PLACE or _NO_PLACE_EITHER.search(clause)):
        return None
    return None if is_of_someone_else(clause) else topic


def _topics_asked(question: str) -> list[str]:
    told = re.sub("|".join(_YOU), lambda you: _YOU[you[0].lower()], question, flags=re.I)
    told = told.replace("你", "我").replace("您", "我")
    if names_a_relative(told):
        return []
    finders = _FINDERS | _OPEN_QUESTIONS
    return [topic for topic, finder in finders.items() if finder.search(told)][:1]


def _around(topic: str, sentence: str) -> str:
    if len(sentence) <= _LINE_CHARS:
        return sentence
    found = _FINDERS.get(topic, RETRACTS).search(sentence)
    start = max(0, (found.start() if found else 0) - _LINE_CHARS // 3)
    return f"{'…' * bool(start)}{sentence[start : start + _LINE_CHARS]}…"
