"""Finds plainly stated facts. Its claims pass the same checks as a model's."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from babel import Locale

from longthread.memory.facts.grounding import Claim
from longthread.memory.records import USER

_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ſА-ЯЁ"
_PROPER = rf"(?-i:[{_CAPITAL}][\w'’-]*(?: (?:de |del |la |am |van )?(?!I\b)[{_CAPITAL}][\w'’-]*)*)"
_STOP = r"(?=\s?(?:[.!?,;](?:\s|$)|\n|$)| (?:and|but|because|now|too|any ?more|after all|these days|et|mais|maintenant|и|но|а|теперь)\b)"
_WORDS = rf"(?!(?:it|that|this|you|to|when|how|ça|cela|это|тебя|вас)\b)[^\n!?]{{1,80}}?{_STOP}"
# "peanuts, shellfish and penicillin", but not "jazz and I live in Oslo" or "Python, explain decorators".
_ITEM = rf"(?!(?:i|my|we|je|j|я|but|mais|но|what|so|please)\b)[\w'’-]+(?: [\w'’-]+){{0,2}}?{_STOP}"
_LIST = rf"{_WORDS}(?:(?:, {_ITEM})*,? (?:and|et|и) {_ITEM})?"
_NAME = rf"(?:{_PROPER}|[^\W\d]+{_STOP})"
_PLACE = rf"(?>{_PROPER}|(?!(?:an?|the|une?|la|le|my)\b)[^\W\d]+(?:[ -][^\W\d]+)??{_STOP})(?! \d)"
_I_AM = r"(?:i am|i['’]?m|we are|we['’]re)"
_NOW = r"(?:(?:now|just|recently|also|really|currently|actually|finally|still|теперь|сейчас|недавно|очень|тоже) ){0,3}"
_LINE = r"[^\n!?]{1,150}?(?=[.!?]?$|[.!?]\s|\n)"

# Attribute, the words before the value, and the value's shape.
_STATED = [
    ("name", r"my name is|my name['’]s|je m['’]appelle|mon (?:pré)?nom est|меня зовут|мо[её] имя", _NAME),
    ("name", rf"(?:^|(?<=[,.!] ))(?:i am|i['’]m|moi,? c['’]est|я|call me)(?= {_PROPER}(?:[,.!]|$| and| from))", _PROPER),
    ("name", rf"^(?:hi|hello|hey),?(?= {_PROPER} here)", _PROPER),
    ("city", rf"(?:i|we|and) {_NOW}(?:live|am living|['’]m living) {_NOW}in|{_I_AM} {_NOW}(?:from|based in|living in)", _PLACE),
    ("city", rf"(?:(?:i|we|and)(?: have|['’]ve)? |^){_NOW}(?:(?:moved|relocated)(?: house| back)?(?: from {_PROPER})? to|settled in|left {_PROPER} for)", _PLACE),
    ("city", rf"(?<=moved house, ){_I_AM} in|my (?:new )?(?:home|city) is(?: now)?", _PROPER),
    ("city", r"(?:j['’]habite|je vis|nous habitons|on habite|je me suis installée?)(?: maintenant| désormais)? (?:à|a|au|en)|je viens de", _PROPER),
    ("city", rf"(?:j['’]ai|nous avons|on a|viens|vient) (?:de |d['’])?(?:(?:dé|em)ménag(?:é|er)(?: de {_PROPER})? (?:à|a|au|en|pour)|quitté {_PROPER} pour)", _PLACE),
    ("city", rf"жив(?:у|[её]м) {_NOW}во?|я из|(?:я|мы|^) ?{_NOW}(?:переехал[аи]?|перебрал(?:ся|ась|ись))(?: из {_PROPER})? во?", _PROPER),
    ("job", rf"i {_NOW}work as(?: an?)?|je travaille comme|{_NOW}работаю(?= \w+(?:ом|ем|ой|ей)\b)", _WORDS),
    ("employer", rf"i {_NOW}work (?:at|for)|je travaille (?:chez|pour)|я {_NOW}работаю в", _PROPER),
    ("age", rf"{_I_AM}(?= \d\d(?: years old|[.,!]?$))|j['’]ai(?= \d+ ans)|мне(?= \d+ (?:лет|года?))", r"\d+(?: (?:ans|лет|года?))?"),
    ("likes", rf"i {_NOW}(?:love|like|enjoy|adore)|j['’](?:adore|aime(?: bien| beaucoup)?)|я {_NOW}(?:обожаю|люблю)|мне {_NOW}нрав[ия]тся", _LIST),
    ("dislikes", rf"i {_NOW}(?:hate|dislike|can['’]?t stand|don['’]?t like|do not like|no longer like)|je (?:déteste|n['’]aime (?:pas|plus))|я (?:ненавижу|(?:больше )?не люблю)|терпеть не могу", _LIST),
    ("allergy", rf"{_I_AM} {_NOW}allergic to|je suis (?:aussi )?allergique (?:aux?|à)|у меня (?:ещё )?аллергия на", _LIST),
    ("address", r"my (?:new |home )?address is(?: now)?|mon adresse est|мой адрес(?: —| -|:)?|(?:i live at|j['’]habite au)(?= \d)", _LINE),
    ("email", r"my e-?mail(?: address)? is|mon (?:adresse )?e-?mail est|моя почта(?: —| -|:)?", r"\S+@\S+\w"),
    ("phone", r"my (?:phone|mobile)(?: number)? is|mon (?:numéro de )?téléphone est(?: le)?|мой телефон(?: —| -|:)?", r"\+?\d[\d ().-]+\d"),
    ("birth_date", r"i was born on|my (?:birthday|date of birth) is(?: on)?|je suis née? le|я родил(?:ся|ась)(?= \d)", r"[^\n!?]{4,30}?\d{4}"),
]  # fmt: skip
_RETRACTED = [
    ("city", r"i (?:no longer|don['’]?t|do not) live in|je (?:n['’]habite|ne vis) plus à|(?:больше|уже) не живу в", _PLACE),
    ("allergy", rf"{_I_AM} (?:not|no longer) allergic to|je ne suis (?:pas|plus) allergique (?:aux?|à)|нет аллергии на", _WORDS),
]  # fmt: skip
_PATTERNS = [
    (name, table is _RETRACTED, re.compile(rf"(?<!\w)(?:{lead}) ?(?<!\w)(?P<value>{value})", re.I))
    for table in (_STATED, _RETRACTED)
    for name, lead, value in table
]
_OF_OTHERS = {
    "name": rf"\b(?:my|mon|ma|мою|моего) (?P<subject>\w+)(?:['’]s name is| is (?:called|named)| s['’]appelle| зовут) (?P<value>{_NAME})",
    "deadline": rf"(?P<subject>(?:project|projet|проект) [\w-]+)(?:['’]s)?[:,]? (?:deadline(?: is)?(?: now)?|is (?:now )?due|échéance|срок)(?: on| by| le| :|:| —)? (?P<value>{_WORDS})",
}
_CORRECTION = re.compile(
    rf"(?:\w+,? )?(?:i meant?|no wait,|actually,? it['’]s|je voulais dire|je veux dire|то есть|вернее,?)(?: in| à| в)? (?P<value>{_PROPER})",
    re.I,
)
_NEXT_ITEM = re.compile(r",? (?:and|et|и) (?:aux? |à |на )?|, (?:aux? |à )?")
_FICTION = re.compile(r"\W*(?:write|pretend|imagine|role-?play|écris|imagine|напиши|представь)\b", re.I)
_NOT_A = {
    "name": re.compile(
        r"not|back|later|tomorrow|\w+day|ok|sorry|fine|done|here|ready|sure|\w{3,}(?:ish|ese|ist|olic)|french|dutch"
        r"|greek|swiss|german|russian|italian|american|canadian|indian|muslim|vegan",
        re.I,
    ),
    # People move to these too.
    "city": re.compile(
        r"python|java\w*|rust|linux|ubuntu|mac\w*|windows|android|google|postgres\w*|marketing|sales", re.I
    ),
}
_MAX_CHARACTERS = 8000


def stated_facts(text: str, previous: str = "") -> list[Claim]:
    """`previous` is the user's message before this one, which "sorry, I meant Lisbon" corrects."""
    text = unicodedata.normalize("NFC", text[:_MAX_CHARACTERS])
    if (correction := _CORRECTION.match(text)) and len(earlier := stated_facts(previous)) == 1:
        return [replace(earlier[0], value=correction["value"], quote=correction.group())]
    claims = [] if _FICTION.match(text) else sorted(_claims(text), key=lambda claim: text.find(claim.quote))
    return [c for c in claims if not (c.attribute in _NOT_A and _NOT_A[c.attribute].fullmatch(c.value))]


def _claims(text: str) -> Iterator[Claim]:
    for attribute, ended, pattern in _PATTERNS:
        for match in pattern.finditer(text):
            listed = attribute in ("likes", "dislikes", "allergy")
            for value in _NEXT_ITEM.split(match["value"]) if listed else [match["value"]]:
                is_country = attribute == "city" and value in _countries()
                yield Claim(
                    USER, "country" if is_country else attribute, value, match.group().strip(), ended=ended
                )
    for attribute, source in _OF_OTHERS.items():
        for match in re.finditer(source, text, re.I):
            yield Claim(match["subject"], attribute, match["value"], match.group())


@cache
def _countries() -> frozenset[str]:
    return frozenset(name for language in ("en", "fr") for name in Locale(language).territories.values())
