"""Turns of phrase that tell what kind of message or query a text is. Patterns match folded text.

They cover English, French and Russian, and the commonest forms of a few other languages. A text with no cue
is still found by its words and meaning.
"""

import re


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


SELF = _any(
    r"i|im|my|me|we|our|je|j|m(?='|’)|moi|mon|ma|mes|nous|notre|я|меня|мне|мо[йяеию]|мо[еи]\w{1,2}|мы|нас|наш\w*"
    r"|ich|mich|mir|mein\w*|wir|yo|mis?|soy|tengo|io|mi[oa]|eu|meu|minha|\w*?[我私僕]\w*"
)
TIME = _any(
    r"(?:yester|to|mon|tues|wednes|thurs|fri|satur|sun)?days?|tonight|tomorrow|ago|last|next|recently|just"
    r"|since|morning|night|week(?:end)?s?|months?|years?"
    r"|hier|aujourd|demain|il y a|derniere?|prochaine?|recemment|depuis|matin|soir|jours?|semaines?|mois|ans"
    r"|(?:поза)?вчера|сегодня|завтра|назад|недавно|прошл\w+|следующ\w+|утром|вечером|недел\w+|месяц\w*|год\w?"
)
WHEN = _any(r"when|how long|what (?:day|date|month|year)|quand|combien de temps|когда|как (?:давно|долго)")
GREETING = re.compile(
    r"\W*(?:hi|hey|hello|thanks|bonjour|salut|merci|привет|здравствуй(?:те)?),? (\w+) ?[,.!]"
)

_SAID = (
    r"sa(?:y|id)|t(?:ell|old)|g[ia]ven?|wr[oi]te|(?:recommend|suggest|mention|explain|list|offer)(?:ed)?"
    r"|(?:advis|propos|provid|describ|creat|shar)ed?"
)
ASSISTANT_SAID = _any(
    rf"did you \w+|(?<!can )(?<!could )(?<!would )(?<!will )you(?:.ve| had| have)? (?:\w+[^e]ed|{_SAID})"
    r"|your (?:\w+ )?(?:advice|answer|recommendation|suggestion|recipe|list|idea)s?"
    r"|(?:tu|vous) (?:m.|nous )?(?:as|avais|avez|aviez)|(?:as|avais|avez|aviez)-(?:tu|vous)"
    r"|(?:ton|tes|votre|vos) conseils?|(?:ты|вы) (?:\w+ ){0,2}\w+[аеияо]л[аи]?|тво\w+ (?:совет|рекомендац)\w*"
    r"|(?:hast|hattest) du|du mir|\w{4,}(?:aste|iste)(?= ?[?,.]| (?:para|que|sobre))|mi hai|voce me"
    r"|\w*你\w{0,4}(?:推荐|建议|说过|说的|提到|给过)\w*"
)
YOU_ADVISED = re.compile(
    r" ?\b(?:(?:that |did )?you(?: had| have)? (?:recommend|suggest|advise|mention)\w*"
    r"|(?:que )?(?:tu m.as|vous m.avez|m.as-tu|m.avez-vous) (?:recommand|conseill|sugg|propos)\w+"
    r"|(?:ты|вы) (?:мне )?(?:по)?(?:совет|рекоменд|предл)\w+)",
    re.IGNORECASE,
)
"""This one matches text as it was written."""
PAST = _any(
    r"did|was|were|had|have (?:i|we)|\w{2,}[^e]ed|said|told|ai|avons|a-t-on|on a|etait"
    r"|\w+[аеиыя]л[аи]?(?:сь|ся)?"
)
TALK = _any(
    r"talk\w*|discuss\w*|sa(?:y|id)|told|ask(?:ed)?|happened|(?:i|we) do|parle|discute|dit|fait"
    r"|\w*говори\w+|обсужда\w+|сказал\w?|делал\w?"
)
RESUME = _any(
    r"where (?:did|had|have) we (?:stop|stopped|end|finish|get to)(?= last time| yesterday|\W*$)"
    r"|where (?:were we|we (?:stopped|were))(?= last time|\W*$)|we (?:leave|left) (?:it |things )?off"
    r"|what (?:did|were) we (?:\w+ ){1,2}(?:last(?: time)?|before)(?=\W*$)"
    r"|(?:our|the) (?:last|previous) (?:conversation|chat)(?: about)?(?=\W*$)"
    r"|ou en (?:etions|sommes|etait|est)[- ](?:nous|on)(?= rest| la dern|\W*$)|ou (?:on|nous) en et\w+"
    r"|ou (?:\S+ ){1,4}arretes?(?= la dern|\W*$)"
    r"|de quoi (?:\S+ ){1,3}la derniere fois|notre derniere (?:conversation|discussion)(?=\W*$)"
    r"|на чем мы (?:\w+ ){0,3}(?:остановились|закончили)|о чем мы (?:\w+ ){0,2}в (?:прошлый|последний) раз"
    r"|где мы (?:остановились|закончили)(?= в прошлый раз|\W*$)"
)
ABOUT_ME = _any(
    r"(?:what (?:else |all )?(?:do|can) you|everything you|what you) (?:know|remember|recall|tell me)"
    r" (?:about|of) (?:me|myself)|tell me about myself|who am i(?=\W*$)"
    r"|(?:sais|savez|souviens|souvenez)(?:-tu|-vous)? (?:de|sur) moi|qui suis-je"
    r"|что ты (?:обо мне (?:знаешь|помнишь)|(?:знаешь|помнишь) обо мне)"
)
PLEASANTRY = re.compile(
    r"(?:\W*\b(?:ok|okay|yes|yeah|no|sure|thanks?|you|so|much|a lot|hi|hey|hello|there|bye|goodbye|good"
    r"|morning|evening|night|great|cool|nice|got it|how are|oui|non|merci|beaucoup|bonjour|bonsoir|salut"
    r"|d.accord|super|ca va|au revoir|да|нет|ок|ага|спасибо|большое|привет|пока|хорошо|ладно|понятно"
    r"|как дела|你好|谢谢)\b){0,8}\W*"
)
