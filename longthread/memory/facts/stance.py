"""How a message holds a value: as stated, or as asked, supposed, denied, past, quoted or someone else's.

The cues are English, French and Russian, and are matched in flattened text.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from longthread.memory.facts.words import cue, flatten, words

_RELATION = (
    r"sister|brother|mother|mom|mum|father|dad|parents?|wife|husband|spouse|partner|son|daughter|child|kids?"
    r"|uncle|aunt|cousin|niece|nephew|grand\w+|(?:boy|girl)?friend|boss|colleague|neighbou?r|roommate|dog|cat"
    r"|sœur|soeur|frère|mère|père|femme|mari|fils|fille|oncle|tante|cousine|amie?|copain|copine|collègue"
    r"|voisine?|chien|chat|сестр\w+|брат\w*|мам\w|пап\w|отец|мать|жен\w|муж\w?|сын\w?|доч\w+|дяд\w|тёт\w"
    r"|друг\w?|подруг\w|сосед\w*|собак\w|кот\w?|кошк\w"
)
_SUBJECT = cue(r"i|im|we|je|j|nous|on(?= (?:a|est|habite|vit|vient))|я|мы|(?:у )?меня|мне")
_FIRST_PERSON = cue(
    rf"{_SUBJECT.pattern}|me|myself|m|moi|my|mine|our|mon|ma|mes|notre|nos|мо[йяёеию]\w*|наш\w*|[а-я]+[ую](?:сь)?"
)
_SOMEONE_ELSE = cue(
    rf"he|she|they|his|her|their|ils?|elles?|он[аи]?|его|её|(?:my|our|mon|ma|mes|мо[йяюе]\w*) (?:\w+ )?(?:{_RELATION})"
)
_THIRD_PERSON_VERB = re.compile(r"\w (?:is|has|was|lives|works|likes|loves|est|a|habite|aime|[а-я]+[еи]т) ")
_ABOUT_OTHERS = re.compile(rf"(?:^|_)(?:{_RELATION}|pet|family|relative|event|plan|note)s?(?:_|$)")
_CONTRAST = cue(r"but|though|because|mais|car|но|а|зато|, (?=[а-я]+[ую] )")
_NEGATION = cue(r"not|never|no(?= )|\w+n't|dont|cannot|pas|jamais|ne \w+ plus|n(?=')|не|нет|никогда")
_NEGATIVE_ATTRIBUTE = re.compile(
    r"dislike|avoid|allerg|intoleran|diet|restrict|cannot|(?:^|_)(?:not?|never)_"
)
_DISLIKE = cue(r"hate|dislike|detest|loathe|déteste|horreur|ненавижу")
_SUPPOSITION = cue(r"if|suppose|imagine|pretend|wish|si|supposons|imaginons|если|допустим|представь")
_UNREAL = cue(
    r"would|\w+'d|might|(?:want|hope|plan|planning|going|dream) (?:to|of)|veux|\w+rais|compte|бы|хочу|мечтаю|планирую"
)
_PAST = cue(
    r"used to|(?<!ve )(?<!has )(?:lived|worked)|grew up|habitais|vivais|travaillais|раньше|жила?|работала?"
)
_CHILDHOOD = cue(r"when (?:i|we) (?:was|were)|as a (?:kid|child|student)|quand j'étais|в детстве")
_CEASED = cue(
    r"no longer|any ?more|quit|left|stopped|gave up|given up|sold|ended|cancell?ed|died|used to|(?:ne \w+|n'\w+) plus"
    r"|quitté|arrêté|vendue?|annulée?|morte?|больше не|уже не|уш[её]л|ушла|бросила?|продала?|перестала?|уволил\w+|отмен\w+"
)
_CHANGE = cue(
    rf"{_CEASED.pattern}|now|new (?:job|role|position)|switched|changed|became|promoted|started|instead|actually"
    r"|maintenant|désormais|nouve\w+ (?:travail|poste)|changé|devenue?|теперь|сейчас|нов\w+ работ\w|сменила?|стала?"
)
_ADDITION = cue(r"also|too|as well|aussi|également|тоже|также|ещё")
_INTERROGATIVE = cue(
    r"what|where|when|who|which|why|how|any|(?:do|does|did|am|is|are|can|could|should|would|will) (?:i|you|we|my|it)"
    r"|quel\w*|quoi|comment|pourquoi|est-ce|\w+-(?:je|tu|vous)|что|где|как\w*|когда|почему|ли|можешь"
)
_TAKEN_AS_GIVEN = cue(
    r"(?:remember|note|know|given) that|since|because|(?:retenir|noter|sais|vu) que|запомни\w*"
)
_PLEASANTRY = cue(
    r"ok|okay|k|thanks?|thx|you|a lot|yes|no|yeah|sure|hi|hello|hey|bye|cool|great|nice|good|fine|got it"
    r"|merci|beaucoup|oui|non|d'accord|salut|bonjour|super|спасибо|ок|да|нет|привет|пока|хорошо|ладно|понятно"
)
_IN_QUOTES = re.compile(r""""[^"]*"|(?<!\w)'(?:[^']|'(?=\w)){0,300}+'|^>.*""", re.M)
# "Raj wrote:" and "Translate this:" hand the rest of the sentence to another speaker. "As I said:" does not.
_HANDS_OVER = re.compile(
    r"(?:(?<!\bi )(?<!'ai )(?<!\bя )\b(?:wrote|writes|said|says|texted|told me|ecrit|dit|\w*писала?|пишет|сказала?)"
    r"|\b(?:translate|fix|correct|rewrite|proofread|traduis|corrige|переведи|исправь))(?: [\w']+){0,4} ?:"
)
_SENTENCE_END = re.compile(r"(?<![.!?])[.!?]++(?=\s|$)|(?<![:\s])\s?\n|[。！？]")
_CLAUSE_END = re.compile(
    rf"{_SENTENCE_END.pattern}|[,;，](?!\d)| - | (?:but|mais|но|а) | (?:and|et|и) (?=(?:i|my|je|j|mon|ma|я|мои)\b)"
)


def is_small_talk(text: str) -> bool:
    return not words(_PLEASANTRY.sub(" ", flatten(text)))


def could_state_a_fact(text: str) -> bool:
    """False for what is only pleasantries and questions, from which no claim would be accepted."""
    flat = flatten(text)
    statements = [
        clause
        for clause in re.findall(r"[^.!?？,;\n]+[?？]?", flat)
        if not clause.endswith(("?", "？"))
        or (_SUBJECT.match(clause.strip()) and _INTERROGATIVE.search(clause))
    ]
    return not is_small_talk(" ".join(statements)) or bool(_TAKEN_AS_GIVEN.search(flat))


@dataclass(frozen=True)
class Mention:
    """The place of a value in a flattened message."""

    text: str
    start: int
    end: int

    @cached_property
    def clause(self) -> slice:
        return self._between(_CLAUSE_END)

    @cached_property
    def sentence(self) -> slice:
        return self._between(_SENTENCE_END)

    def _between(self, separator: re.Pattern[str]) -> slice:
        before = [match.end() for match in separator.finditer(self.text) if match.end() <= self.start]
        after = separator.search(self.text, max(self.start, self.end - 1))
        return slice(before[-1] if before else 0, max(self.end, after.end()) if after else len(self.text))

    def _last(self, pattern: re.Pattern[str]) -> int:
        """Where the pattern last starts between the sentence's start and the value, or -1."""
        return max(
            (m.start() for m in pattern.finditer(self.text, self.sentence.start, self.start)), default=-1
        )

    @cached_property
    def lead_in(self) -> str:
        """The words that govern the value: "I live in", but not the "Don't forget" before them."""
        return self.text[max(self.sentence.start, self._last(_SUBJECT), self._last(_CONTRAST)) : self.start]

    def starts_a_statement(self) -> bool:
        return bool(_SUBJECT.search(self.text[self.clause]))

    def is_asked(self) -> bool:
        sentence = self.text[self.sentence].strip()
        if not sentence.endswith(("?", "？")) or self._last(_TAKEN_AS_GIVEN) >= 0:
            return False
        if _INTERROGATIVE.search(self.text, self.clause.start, self.start):
            return True
        # In "I'm vegan what can I cook?" the question only starts after the value.
        return self.clause.stop == self.sentence.stop and not _INTERROGATIVE.search(
            self.text, self.end, self.clause.stop
        )

    def is_supposed(self, lasting: bool) -> bool:
        """A wish to live somewhere is no city, though it may be a plan."""
        return bool(
            _SUPPOSITION.search(self.text, self.clause.start, self.start)
            or (lasting and _UNREAL.search(self.lead_in))
        )

    def is_denied(self, attribute: str) -> bool:
        negated = _NEGATION.search(self.lead_in) and not _NEGATIVE_ATTRIBUTE.search(attribute)
        return bool(negated or (attribute == "likes" and _DISLIKE.search(self.lead_in)))

    def is_past(self) -> bool:
        return bool(_PAST.search(self.lead_in) or _CHILDHOOD.search(self.text[self.sentence]))

    def is_origin(self) -> bool:
        return bool(re.search(r"(?<!\w)(?:from|viens de|originaire de|из) $", self.lead_in))

    def is_someone_elses(self, attribute: str, asked: str) -> bool:
        subject = self._last(_SUBJECT)
        quoted = any(m.start() < subject < self.start < m.end() for m in _IN_QUOTES.finditer(self.text))
        if quoted or self._last(_HANDS_OVER) >= 0:
            return True
        if self._last(_SOMEONE_ELSE) > subject:
            return not _ABOUT_OTHERS.search(attribute)
        # Without "I" it can still be an answer ("Berlin") or clipped ("Moved to Graz"), but not "Raj is ill".
        speaks = _FIRST_PERSON.search(self.text[self.sentence]) or "?" in asked
        return not speaks and bool(_THIRD_PERSON_VERB.search(self.lead_in))

    def has_ceased(self) -> bool:
        return bool(_CEASED.search(self.text[self.sentence]))

    def is_negated(self) -> bool:
        return bool(_NEGATION.search(self.text[self.clause]))

    def is_a_change(self) -> bool:
        sentence = self.text[self.sentence]
        return bool(_CHANGE.search(sentence)) and not _ADDITION.search(sentence)
