"""Recognises questions about the user or the past, and finds the facts that answer them."""

import re
from collections.abc import Sequence

from longthread.memory.facts.words import cue, flatten
from longthread.memory.records import USER, Fact
from longthread.memory.search.keywords import terms

_QUESTION = re.compile(
    flatten(r"\?|^(?:what|where|who|when|which|do you|did i|tell me|remind me|quel|où|как|где|что)")
)
_ABOUT_MEMORY = cue(
    r"(?:what|where|who|when|which|how (?:old|many|much))(?:'s|s| \w+)?(?: \w+)? (?:is|are|was|were|does|did) (?:\w+ ){0,3}(?:my|our)"
    r"|(?:what|where|who|when)'?s (?:\w+ ){0,3}my|(?:what|where|who|which|how old)(?: \w+){0,2} (?:do|am|was) i(?! (?:need|use|start|put|get|find|do with))"
    r"|did (?:i|you|we)|have i|do i (?:have|like|own|still)|am i|(?:do )?you (?:remember|recall)|(?:know|tell me|remind me(?: of)?) (?:about )?(?:my|me)"
    r"|you (?:recommended|suggested|said|told me|mentioned)|last time"
    r"|(?:quel(?:le)?s? (?:\w+ )?(?:est|sont|était)|où est|quand est|qui est|c'est quoi|comment s'appelle) (?:\w+ ){0,3}(?:mon|ma|mes)"
    r"|je m'appelle|m'appell?e-je|(?:où|qu'est-ce que|est-ce que) (?:est-ce que )?(?:j'habite|je vis|je travaille|j'aime)|(?:habite|vis|ai|suis)-je"
    r"|j'habite où|m'as-tu|tu m'as|m'avez-vous|t'ai(?:-je)? dit|te souviens|souviens-tu|souvenez|(?:de|sur) moi|la dernière fois"
    r"|как (?:меня|мо\w+ \w+) зовут|как зовут (?:меня|мо\w+)|(?:как\w*|где|когда|кто) (?:у меня|мо[йяёеи])|(?:где|кем|откуда|кто) я|сколько мне"
    r"|what i(?:'m| am) called|when was i|what (?:\w+ ){1,3}do i (?:love|like|enjoy|drive|own|have)|quel\w* \w+ (?:je vis|j'habite|j'aime|j'adore)"
    r"|как\w+ город\w я|на что у меня|о ч[её]м мы|de quoi (?:on a|avons-nous)"
    r"|(?:что|как\w+ \w+) (?:я|мне) (?:люблю|обожаю|нрав\w+|говорила?)|помнишь|помните|обо мне|ты (?:мне )?(?:по)?(?:советовал|рекомендовал)а?|в прошлый раз"
)
_EVERYTHING = cue(r"(?:know|remember) about me|who am i|(?:de|sur) moi|qui suis-je|обо мне|кто я")
_ATTRIBUTES = {
    "name": r"name|named|called|appelle|appelles|appelez|nom|prénom|зовут|имя",
    "city": r"live|living|city|town|based|habite|habitez|vis|ville|живу|живёте|живёшь|город\w*",
    "hometown": r"from|hometown|origine|откуда",
    "country": r"from|country|pays|стран\w+",
    "address": r"address|adresse|адрес\w*",
    "job": r"job|work|profession|occupation|for a living|métier|travail\w*|работ\w+|професси\w+|кем",
    "employer": r"work|employer|travaille|работаю",
    "age": r"old|age|âge|ans|лет|возраст",
    "likes": r"like|love|enjoy|aime|adore|люблю|обожаю|нрав\w+",
    "dislikes": r"dislike|hate|déteste|ненавижу",
    "allergy": r"allerg\w+|аллерги\w+",
    "deadline": r"deadline|due|échéance|срок\w*",
    "email": r"e-?mail|courriel|почт\w+",
    "phone": r"phone(?: number)?|(?:numéro de )?téléphone|(?:номер )?телефон\w*",
    "birth_date": r"born|birthday|date of birth|date de naissance|anniversaire|родил\w+|(?:день|дат\w) рождения",
}
_ATTRIBUTE_CUES = {attribute: cue(pattern) for attribute, pattern in _ATTRIBUTES.items()}
_REQUEST = cue(
    r"(?:^|(?<=[,.;!:] )|(?<=and )|(?<=so ))(?:please|can|could|tell|show|give|explain|recommend|suggest|help|write|find|list|make"
    r"|dis|montre|donne|explique|recommande|conseille|aide|écris|расскажи|покажи|объясни|посоветуй|помоги|напиши)"
)
_EARLIER = cue(r"did i .*before|used to|previous|habitais|раньше")
_REPLIED = cue(
    r"(?<!ask )(?<!tell )(?<!told )(?:you|tu|vous|ты|вы)(?! (?:remember|recall|know|te souviens|sais))"
)
_DISCUSSED = cue(r"talk\w*|discuss\w*|did i ask|last time|parlé|dernière fois|о ч[её]м мы|прошлый раз")
_CATEGORY = re.compile(
    r"\b(?:what|which|quel(?:le)?s?|как(?:ой|ую|ие))(?: (?:kind|sort|type) of)? \w{3,}(?= (?:do|did|j|я|est-ce)\b)",
    re.I,
)
MOVING_WORDS = "moved moving relocated settled home déménagé emménagé installé переехал переехала переезд дом"
_MOVE = cue(
    r"(?:i|we)(?:'ve| have)? (?:\w+ )?(?:moved (?:house|home|out|away|here|abroad)|relocated|settled)|is (?:my )?home now|new home"
    r"|(?:ai|avons|on a|suis) (?:dé|em)ménag\w+|(?:я|мы) (?:\w+ )?переехал\w*"
)
_FILLER = cue(
    r"whats|wheres|whos|still|before|used to|avant|раньше|talk\w*|discuss\w*|ask\w*|last time|choose|chose|parlé|remember|recall|know|tell|told|say|said|mention\w*|remind|again|now|current\w*|please|kind|sort|thing\w*|ago"
    r"|souviens|souvenez|sais|dit|dis|maintenant|quel\w*|comment|помнишь|помните|знаешь|говорила?|скажи|сейчас"
    r"|теперь|как\w*|сколько|мо[йяёеию]\w*|мне|меня"
)


def asks_about_memory(text: str) -> bool:
    folded = flatten(text.strip())
    return bool(_QUESTION.search(folded)) and any(
        _ABOUT_MEMORY.search(clause) for clause in re.findall(r"[^.!?]+\?|^[^.!?]+[.!]?$", folded)
    )


def asks_for_something(text: str) -> bool:
    return "?" in text or bool(_REQUEST.search(flatten(text)))


def asks_about_earlier(text: str) -> bool:
    return bool(_EARLIER.search(flatten(text)))


def asks_what_was_replied(text: str) -> bool:
    return bool(_REPLIED.search(flatten(text)))


def asks_what_was_discussed(text: str) -> bool:
    return bool(_DISCUSSED.search(flatten(text)))


def tells_of_a_move(text: str) -> bool:
    return bool(_MOVE.search(flatten(text))) and bool(re.search(r"\b[A-ZÀ-ÞА-Я]\w\w", text))


def sought(text: str) -> set[str]:
    """The words that an answer would hold. In "What car do I drive?" it would name the car, not say "car"."""
    return topic(_CATEGORY.sub(" ", text)) or topic(text)


def topic(text: str) -> set[str]:
    """What the text is about, beyond an attribute: "dog" in "What is my dog called?"."""
    rest = _FILLER.sub(" ", flatten(text))
    for pattern in _ATTRIBUTE_CUES.values():
        rest = pattern.sub(" ", rest)
    return _terms_among(text, rest)


def key_terms(text: str) -> set[str]:
    return _terms_among(text, _FILLER.sub(" ", flatten(text)))


def _terms_among(text: str, blanked: str) -> set[str]:
    kept = set(re.findall(r"\w+", blanked))
    return set(terms(" ".join(word for word in re.findall(r"\w+", text) if flatten(word) in kept)))


def named_attributes(text: str) -> set[str]:
    return {attribute for attribute, pattern in _ATTRIBUTE_CUES.items() if pattern.search(flatten(text))}


def facts_asked(question: str, facts: Sequence[Fact]) -> list[Fact]:
    """Looser than `facts_named`: all likes answer "What music do I like?", and a city "Where am I from?"."""
    attributes = named_attributes(question)
    fallback = attributes & {"likes", "dislikes", "allergy"} | (
        {"city"} if "hometown" in attributes else set()
    )
    fallback |= attributes & {"city"} if re.match(r"do i|am i", question, re.I) else set()
    return facts_named(question, facts) or [f for f in facts if f.subject == USER and f.attribute in fallback]


def facts_named(text: str, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that the text points at, by attribute, subject or value."""
    if _EVERYTHING.search(flatten(text)):
        return list(facts)
    attributes, about = named_attributes(text), topic(text)

    def is_named(fact: Fact) -> bool:
        subject = set() if fact.subject == USER else set(terms(fact.subject))
        own = subject | set(terms(f"{fact.attribute.replace('_', ' ')} {fact.value}"))
        if attributes and fact.attribute not in attributes and not own & key_terms(text) - about:
            return False
        return about <= own and (bool(about) or (bool(attributes) and not subject))

    return [fact for fact in facts if is_named(fact)]
