"""Finds plainly stated facts. Its claims pass the same checks as a model's."""

import re
import unicodedata

from longthread.memory.facts.grounding import Claim
from longthread.memory.records import USER

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ſА-ЯЁ"
_PROPER = rf"(?-i:[{_CAPITAL}][\w'’-]*(?: (?:de |del |la |am |van )?(?!I\b)[{_CAPITAL}][\w'’-]*)*)"
_STOP = r"(?=\s*(?:[.!?,;](?:\s|$)|\n|$)| (?:and|but|because|now|any ?more|these days|et|mais|maintenant|и|но|а|теперь) ?\b)"
_WORDS = rf"(?!(?:it|that|this|you|to|when|how|ça|cela|это|тебя|вас)\b)[^\n!?]{{1,80}}?{_STOP}"
_NAME = rf"(?:{_PROPER}|[^\W\d]+{_STOP})"
_PLACE = rf"(?:{_PROPER}|(?!(?:an?|the|une?|la|le)\b)[^\W\d]+(?:[ -][^\W\d]+)??{_STOP})"
_I_AM = r"(?:i am|i['’]?m|we are|we['’]re)"
_NOW = r"(?:(?:now|just|recently|also|really|currently|actually|finally|still|теперь|сейчас|недавно|очень|тоже) )*"

# Attribute, the words before the value, and the value's shape.
_STATED = [
    ("name", r"my name is|my name['’]s|je m['’]appelle|mon (?:pré)?nom est|меня зовут|мо[её] имя", _NAME),
    ("name", rf"(?:^|(?<=[,.!] ))(?:i am|i['’]m|moi,? c['’]est)(?= {_PROPER}(?:[,.!]|$| and| from))", _PROPER),
    ("name", r"call me", _PROPER),
    ("city", rf"(?:i|we|and) {_NOW}(?:live|am living|['’]m living) {_NOW}in|{_I_AM} {_NOW}(?:from|based in|living in)", _PLACE),
    ("city", rf"(?:(?:i|we)(?: have|['’]ve)? |^){_NOW}(?:moved|relocated)(?: back)?(?: from {_PROPER})? to", _PLACE),
    ("city", rf"(?:i|we)(?: have|['’]ve)? {_NOW}(?:settled in|left {_PROPER} for)", _PLACE),
    ("city", r"(?:j['’]habite|je vis|nous habitons|on habite)(?: maintenant| désormais)? (?:à|a|au|en)|je viens de", _PROPER),
    ("city", rf"(?:j['’]ai|nous avons|on a|je viens de) (?:dé|em)ménag(?:é|er)(?: de {_PROPER})? (?:à|a|au|en|pour)", _PLACE),
    ("city", rf"жив(?:у|[её]м) {_NOW}во?|я из|(?:я|мы|^) ?{_NOW}переехал[аи]?(?: из {_PROPER})? во?", _PROPER),
    ("job", rf"i {_NOW}work as(?: an?)?|je travaille comme|я {_NOW}работаю(?! (?:в|на|над|с|из|по|до) )", _WORDS),
    ("employer", rf"i {_NOW}work (?:at|for)|je travaille (?:chez|pour)|я {_NOW}работаю в", _PROPER),
    ("age", rf"{_I_AM}(?= \d+ years old)|j['’]ai(?= \d+ ans)|мне(?= \d+ (?:лет|года?))", r"\d+"),
    ("likes", rf"i {_NOW}(?:love|like|enjoy|adore)|j['’](?:adore|aime(?: bien| beaucoup)?)|я {_NOW}(?:обожаю|люблю)|мне {_NOW}нрав[ия]тся", _WORDS),
    ("dislikes", rf"i {_NOW}(?:hate|dislike|can['’]?t stand|don['’]?t like|do not like|no longer like)|je (?:déteste|n['’]aime (?:pas|plus))|я (?:ненавижу|(?:больше )?не люблю)|терпеть не могу", _WORDS),
    ("allergy", rf"{_I_AM} allergic to|je suis allergique (?:aux?|à)|у меня аллергия на", _WORDS),
    ("address", r"my (?:new |home )?address is(?: now)?|mon adresse est|мой адрес(?: —| -|:)?", r"[^\n!?]{1,150}?(?=[.!?]?\s*$|[.!?]\s)"),
    ("email", r"my e-?mail(?: address)? is|mon (?:adresse )?e-?mail est|моя почта(?: —| -|:)?", r"\S+@\S+\w"),
    ("phone", r"my (?:phone|mobile)(?: number)? is|mon (?:numéro de )?téléphone est(?: le)?|мой телефон(?: —| -|:)?", r"\+?\d[\d ().-]+\d"),
    ("birth_date", r"i was born on|my (?:birthday|date of birth) is(?: on)?|je suis née? le|я родил(?:ся|ась)(?= \d)", r"[^\n!?]{4,30}?\d{4}"),
]  # fmt: skip
_PATTERNS = [
    (name, re.compile(rf"(?<!\w)(?:{lead}) ?(?<!\w)(?P<value>{value})", re.I))
    for name, lead, value in _STATED
]
_NAMED = re.compile(
    rf"\b(?:my|mon|ma|мою|моего) (?P<subject>\w+)(?:['’]s name is| is (?:called|named)| s['’]appelle| зовут) (?P<value>{_NAME})",
    re.I,
)
_DEADLINE = re.compile(
    rf"(?P<subject>(?:project|projet|проект) [\w-]+)(?:['’]s)?[:,]? (?:deadline(?: is)?(?: now)?|is (?:now )?due|échéance|срок)"
    rf"(?: on| by| le| :|:| —)? (?P<value>{_WORDS})",
    re.I,
)
_NOT_A_NAME = re.compile(
    r"(?i:not|back|later|tomorrow|ok|sorry|fine|done|here|ready|sure|\w+(?:ish|ese)|french|dutch|greek|swiss"
    r"|german|russian|italian|american|canadian|indian|christian|muslim|vegan)"
)
_MAX_CHARACTERS = 8000


def stated_facts(text: str) -> list[Claim]:
    text = unicodedata.normalize("NFC", text[:_MAX_CHARACTERS])
    found = [(USER, name, match) for name, pattern in _PATTERNS for match in pattern.finditer(text)]
    found += [(match["subject"].lower(), "name", match) for match in _NAMED.finditer(text)]
    found += [(match["subject"], "deadline", match) for match in _DEADLINE.finditer(text)]
    found.sort(key=lambda item: item[2].start())
    return [
        Claim(subject, attribute, match["value"], match.group().strip())
        for subject, attribute, match in found
        if not (attribute == "name" and _NOT_A_NAME.fullmatch(match["value"]))
    ]
