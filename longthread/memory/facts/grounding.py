"""Decides whether a claimed fact rests on the user's own words. A model proposes; this code decides."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from longthread.language import detect_language
from longthread.memory.facts import attributes
from longthread.memory.facts.secrets import looks_secret, names_secret
from longthread.memory.facts.words import fold, locate, words
from longthread.memory.records import USER, Message
from longthread.memory.search.dates import date_window

MAX_VALUE_CHARACTERS = 300
MAX_NAME_CHARACTERS = 60
MAX_QUOTE_CHARACTERS = 500


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{fold(phrases)})(?!\w)")


# The cues cover English, French and Russian. In other languages the quote and value checks stand alone.
_CUED_LANGUAGES = ("en", "fr", "ru")
_USER_ALIASES = {USER, "i", "me", "myself", "the user", "je", "moi", "utilisateur", "я", "пользователь"}
_SELF = r"i|im|me|we|myself|je|j|m|moi|nous|on(?= (?:a|est|habite|vit))|я|меня|мне|мной|мы|нас"
_SPEAKER = _any_of(_SELF)
_FIRST_PERSON = _any_of(
    rf"{_SELF}|my|mine|our|mon|ma|mes|notre|nos|мо[йяёеию]\w*|наш\w*|[а-я]+(?:ю|у|юсь|усь)"
)
_SOMEONE_ELSE = _any_of(
    r"he|she|they|his|her|their|il|elle|ils|elles|он|она|они|его|её|(?:my|mon|ma|мо[йяюе]\w*) (?:\w+ )?"
    r"(?:sister|brother|mother|mom|mum|father|dad|wife|husband|son|daughter|friend|boss|colleague|partner"
    r"|neighbou?r|dog|cat|sœur|soeur|frère|mère|père|femme|mari|fils|fille|amie?|collègue|chien|chat|сестр\w+"
    r"|брат\w*|мам\w|пап\w|жен\w|муж\w?|сын\w?|доч\w+|друг\w?|подруг\w|собак\w|кот\w?|кошк\w)"
)
_NEGATION = _any_of(r"not|never|no longer|\w+n't|dont|cannot|pas|jamais|ne|n(?=')|не|нет|никогда")
_NEGATIVE_ATTRIBUTE = re.compile(
    r"dislike|avoid|allerg|intoleran|diet|restrict|cannot|(?:^|_)(?:not?|never)_"
)
_DISLIKE = _any_of(r"hate|dislike|detest|loathe|déteste|horreur|ненавижу")
_SUPPOSITION = _any_of(
    r"if|suppose|imagine|pretend|i wish|translate|si|supposons|imaginons|traduis|если|допустим|"
    r"представь|переведи"
)
_CHANGE = _any_of(
    r"now|new|no longer|any ?more|quit|left|stopped|gave up|sold|ended|cancell?ed|died|switched|changed"
    r"|moved|became|promoted|started|instead|actually|used to|maintenant|désormais|nouve\w+|plus|quitté"
    r"|arrêté|vendu|annulé|changé|devenue?|теперь|сейчас|больше не|уже не|нов\w+|уш[её]л|ушла|бросила?"
    r"|продала?|перестала?|уволил\w+|сменила?|стала?|отмен\w+"
)
_ASKS_TO_NOTE = _any_of(r"(?:remember|note|know) that|(?:retenir|noter|sais) que|запомни\w*")
_PLEASANTRY = _any_of(
    r"ok|okay|k|thanks?|thx|you|a lot|yes|no|yeah|sure|hi|hello|hey|bye|cool|great|nice|good|fine|got it"
    r"|merci|beaucoup|oui|non|d'accord|salut|bonjour|super|спасибо|ок|да|нет|привет|пока|хорошо"
    r"|ладно|понятно"
)
_REPORTED = re.compile(
    r"(?:wrote|writes|said|says|texted|told me|ecrit|dit|писала?|пишет|сказала?|говорит)(?: \w+){0,2}"
    r"""(?:[\s:,]+(?:"[^"]*|'(?:[^']|'(?=\w))*)|\s*:[^\n.!?]*)|^>.*""",
    re.M,
)
_SENTENCE_END = re.compile(r"[.!?]+(?=\s|$)|[\n。！？]")
_CLAUSE_END = re.compile(
    _SENTENCE_END.pattern + r"|[,;，](?!\d)| - | (?:but|mais|но|а) | (?:and|et|и) (?=i\b|j|я)"
)


@dataclass(frozen=True, slots=True)
class Claim:
    subject: str
    attribute: str
    value: str
    quote: str
    many: bool = False
    ended: bool = False
    """The user says that this is no longer so."""
    since: datetime | None = None


def is_small_talk(text: str) -> bool:
    return not words(_PLEASANTRY.sub(" ", fold(text)))


def could_state_a_fact(text: str) -> bool:
    """False for what is only pleasantries and questions, from which no claim would be accepted."""
    folded = fold(text)
    statements = re.sub(r"(?:^|(?<=[.!?,;\n]))[^.!?,;\n]*[?？]", "", folded)
    return not is_small_talk(statements) or bool(_ASKS_TO_NOTE.search(folded))


def ground(
    claim: Claim, message: Message, zone: tzinfo, *, asked: str = "", subjects: Collection[str] = ()
) -> Claim | None:
    """The claim, tidied and dated, or None. `asked` is the reply before the message; `subjects` are known."""
    text = " ".join(unicodedata.normalize("NFC", message.text).replace("\n", "\0").split()).replace(
        "\0", "\n"
    )
    subject = " ".join(claim.subject.split())
    claim = replace(
        claim,
        subject=USER if subject.lower() in _USER_ALIASES else subject,
        attribute=attributes.canonical(claim.attribute),
        value=" ".join(claim.value.split()),
    )
    quote = fold(" ".join(unicodedata.normalize("NFC", claim.quote).split())).strip("\"' .")
    found = re.search(re.escape(quote).replace(r"\ ", r"\s+"), fold(text)) if quote else None
    if message.role != "user" or not found or not _well_formed(claim):
        return None
    span = locate(claim.value, text[found.start() : found.end()])
    if span is None and not claim.ended:
        return None
    start, end = (found.start() + span[0], found.start() + span[1]) if span else found.span()
    clause, sentence = _around(_CLAUSE_END, text, start, end), _around(_SENTENCE_END, text, start, end)
    claim = replace(claim, quote=_safe_quote(text, found.span(), clause))
    if _is_secret(claim, text, clause, sentence) or is_small_talk(text[clause]):
        return None
    # A value cut short ("Ann" from "Anna", "12" from "120") is not what the user said.
    if span and locate(claim.value, text[clause]) is None:
        return None
    if claim.subject != USER and not (
        locate(claim.subject, f"{text} {asked}") or fold(claim.subject) in map(fold, subjects)
    ):
        return None
    if not _is_asserted(claim, fold(text), start, clause, sentence, asked):
        return None
    changed = bool(_CHANGE.search(fold(text[sentence])))
    many = attributes.holds_many(claim.attribute, claim.many)
    claim = replace(claim, many=not changed if claim.attribute in attributes.ROLES else many)
    return _dated(claim, text[clause], message.time.astimezone(zone))


def _safe_quote(text: str, span: tuple[int, int], clause: slice) -> str:
    """The quoted words as the user typed them, or only the value's clause if they hold too much."""
    quote = text[span[0] : span[1]]
    if len(quote) > MAX_QUOTE_CHARACTERS or looks_secret(quote) or names_secret(quote):
        return text[clause].strip()[:MAX_QUOTE_CHARACTERS]
    return quote


def _is_secret(claim: Claim, text: str, clause: slice, sentence: slice) -> bool:
    # In "my password, hunter2" the warning comes a clause early, unless this one starts a new statement.
    start = clause.start if _SPEAKER.search(fold(text[clause])) else sentence.start
    context = f"{claim.subject} {claim.attribute} {text[start : clause.stop]}"
    return names_secret(context) or looks_secret(text[clause])


def _well_formed(claim: Claim) -> bool:
    return (
        0 < len(claim.attribute) <= MAX_NAME_CHARACTERS
        and 0 < len(claim.subject) <= MAX_NAME_CHARACTERS
        and len(claim.value) <= MAX_VALUE_CHARACTERS
        and bool(words(claim.value))
    )


def _around(separator: re.Pattern[str], text: str, start: int, end: int) -> slice:
    folded = fold(text)
    before = [match.end() for match in separator.finditer(folded) if match.end() <= start]
    after = separator.search(folded, max(start, end - 1))
    return slice(before[-1] if before else 0, max(end, after.end()) if after else len(text))


def _is_asserted(claim: Claim, text: str, start: int, clause: slice, sentence: slice, asked: str) -> bool:
    """The user states it, rather than asking, supposing, denying, or speaking of someone else."""
    if text[clause].rstrip().endswith(("?", "？")) and not _ASKS_TO_NOTE.search(text[sentence]):
        return False
    if detect_language(text) not in _CUED_LANGUAGES:
        return True
    lead_in = text[clause.start : start]
    if _SUPPOSITION.search(lead_in):
        return False
    if claim.ended:
        return bool(_CHANGE.search(text[sentence]) or _NEGATION.search(text[sentence]))
    if _NEGATION.search(lead_in) and not _NEGATIVE_ATTRIBUTE.search(claim.attribute):
        return False
    if claim.attribute == "likes" and _DISLIKE.search(lead_in):
        return False
    if claim.subject != USER:
        return True
    if any(match.start() < start < match.end() for match in _REPORTED.finditer(text)):
        return False
    return _is_about_the_speaker(claim, lead_in, text[sentence], asked)


def _is_about_the_speaker(claim: Claim, lead_in: str, sentence: str, asked: str) -> bool:
    other = _SOMEONE_ELSE.search(lead_in)
    personal = claim.attribute in attributes.PROFILE or claim.attribute in attributes.OPPOSITES
    if other and personal and not _SPEAKER.search(lead_in):
        return False
    # Without "I" it can still be an answer ("Berlin") or clipped ("Moved to Graz"), but not "Raj is ill".
    third_person = re.search(
        r"\w (?:is|has|was|lives|works|likes|loves|est|a|habite|aime|[а-я]+[еи]т) ", lead_in
    )
    return bool(_FIRST_PERSON.search(sentence)) or "?" in asked or not third_person


def _dated(claim: Claim, clause: str, said: datetime) -> Claim:
    """Resolve "yesterday" against the message's time: as the fact's start, or within its value."""
    window = date_window(clause, said)
    if window is None:
        return replace(claim, since=said)
    start, end = window
    is_the_value = date_window(claim.value, said) is not None
    if is_the_value and end - start <= timedelta(hours=25) and not re.search(r"\d", claim.value):
        claim = replace(claim, value=f"{claim.value} ({start.astimezone(said.tzinfo):%Y-%m-%d})")
    began = end <= said and (not is_the_value or claim.attribute == "event")
    return replace(claim, since=start if began else said)
