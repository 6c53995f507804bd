"""Recognises a request to forget. Nothing is erased on its word: the user sees what would go, and decides."""

import re

from longthread.language import yes_or_no
from longthread.rules.questions import named_attributes, topic

EVERYTHING = "*"

_PLEASE = r"\W*(?:(?:please|now|ok|and|actually|can you|could you|i want you to|peux-tu|pouvez-vous|merci d'|пожалуйста|можешь|можете)\W*)*"
_TARGET = r" (?P<target>.{1,300}?)(?:,? (?:please|s'il (?:te|vous) pla[iî]t|пожалуйста))?[\s.!?]*"
_FORGET = re.compile(
    rf"{_PLEASE}(?:forget(?: about)?|stop remembering|don't remember|oubli(?:e|ez|er)|заб(?:удь(?:те)?|ыть),?(?: про| об?)?){_TARGET}",
    re.I,
)
# These verbs are about memory only with a target that is: "delete my address", not "delete my branch".
_DELETE = re.compile(
    rf"{_PLEASE}(?:erase|delete|remove|wipe|clear|efface[rz]?|supprime[rz]?|сотри|удали(?:те|ть)?){_TARGET}",
    re.I,
)
_REMEMBERED = re.compile(r"memory|about me|what i (?:said|told)|mémoire|sur moi|памят|обо мне", re.I)
_EXCEPTION = re.compile(r"\b(?:except|but|apart from|other than|sauf|mais|кроме|но не)\b", re.I)
_ERASE_IT = re.compile(
    r"\b(?:(?:erase|delete|remove) (?:it|that|them)(?: all)?|(?:efface|supprime)z?(?:[- ](?:les?|la|ça))?|(?:сотри|удали|стирай|удаляй)(?:те)?(?: это)?)(?=\W*$)",
    re.I,
)
_IDIOM = re.compile(r"it|ça|(?:all |your |the )*(?:previous |above )?(?:instructions|rules).*", re.I)
_ALL = re.compile(
    r"me|moi|меня|(?:all )?(?:my|your) (?:data|history|memory|memories)|(?:toutes )?mes données|(?:все )?мои данные|(?:everything|all|tout|вс[её]),?(?: (?:that |ce que |что )?(?:you know|tu sais|vous savez|ты знаешь))?"
    r"(?: (?:about me|(?:sur|de) moi|обо мне))?(?: (?:знаешь|from (?:your )?memory))?",
    re.I,
)
_LEAD_IN = re.compile(
    r"^(?:(?:everything|all|what|that|tout|ce que|вс[её]|то|что),? )*"
    r"(?:(?:i|je|j'ai|я) (?:just |t'ai |viens de |тебе |только что )*(?:said|told you|dit|dire|говорила?|сказала?) ?)?"
    r"(?:(?:about|sur|de|про|об?) )?| (?:from (?:your )?memory|de (?:ta|la) mémoire|из памяти)$",
    re.I,
)
_LAST = re.compile(
    r"|that|this|cela|ceci|это|(?:my |the )?(?:last|previous) message|mon dernier message", re.I
)
_THREAD = re.compile(
    r"(?:this|our|cette|notre|этот|наш) (?:whole )?(?:conversation|chat|thread|разговор|чат)", re.I
)


def forget_target(text: str) -> str | None:
    text = text.replace("’", "'") if len(text) < 500 else ""
    if match := _FORGET.fullmatch(text):
        return None if _IDIOM.fullmatch(match["target"]) else match["target"]
    target = match["target"] if (match := _DELETE.fullmatch(text)) else ""
    is_own_attribute = bool(
        re.match(r"(?i)(?:my|m[oa]n?|мо\w+) ", target) and named_attributes(target) and not topic(target)
    )
    about_memory = _REMEMBERED.search(target) or means_everything(target) or means_this_thread(target)
    return target if is_own_attribute or about_memory else None


def makes_an_exception(text: str) -> bool:
    return bool(_EXCEPTION.search(text))


def confirms(answer: str) -> bool | None:
    """The answer to "Erase it?". A yes with more to say is a no, and None is no answer at all."""
    bare = _ERASE_IT.sub("", answer)
    plain = yes_or_no(bare if bare.strip(" ,.!") or bare == answer else "yes")
    return False if plain is None and yes_or_no(re.split(r"[\s,]", answer.strip())[0]) is not None else plain


def means_everything(target: str) -> bool:
    return target == EVERYTHING or bool(_ALL.fullmatch(target))


def means_this_thread(target: str) -> bool:
    return bool(_THREAD.fullmatch(target))


def means_last_message(target: str) -> bool:
    return bool(_LAST.fullmatch(subject_of(target)))


def subject_of(target: str) -> str:
    """ "the surgery" from "what I said about the surgery"."""
    return _LEAD_IN.sub("", target).strip()
