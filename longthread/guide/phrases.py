"""The small words by which the local router reads a message, in English, French, Russian, German, Spanish."""

import re
from collections.abc import Iterable

from longthread.language import yes_or_no


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for any of the phrases as whole words, the longest first."""
    listed = sorted({phrase.strip() for phrase in phrases}, key=len, reverse=True)
    options = "|".join(re.escape(phrase).replace("'", "['’]").replace("ё", "[её]") for phrase in listed)
    return rf"(?<!\w)(?:{options or '(?!)'})(?:(?<=['’])|(?![\w'’]))"


def _words(text: str) -> str:
    return any_of(text.split(","))


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_CORRECTION = _words(
    """actually, sorry, oops, wait, i mean, i meant, rather, instead, correction, make it, make that, en fait,
    pardon, désolé, désolée, plutôt, finalement, attendez, attends, вообще-то, точнее, ой, извините, простите,
    лучше, вернее, на самом деле, eigentlich, lieber, entschuldigung, perdón, mejor, en realidad"""
)
_CHANGE = _words(
    """change, switch, correct, fix, update, edit, set, use, put, wrong, changer, change, changez, modifier,
    modifie, modifiez, corriger, corrige, corrigez, mettez, mets, faux, измени, измените, изменить, поменяй,
    поменяйте, поменять, исправь, исправьте, исправить, замени, замените, ändere, ändern, cambia, cambiar"""
)
_COURTESY = _words(
    """hi, hello, hey, well, oh, ah, um, hmm, so, ok, okay, yes, yeah, sure, no, please, thanks, thank you, also,
    and, but, then, great, cool, lol, bonjour, salut, alors, oui, non, merci, s'il vous plaît, s'il te plaît, svp,
    et, mais, привет, здравствуйте, ну, да, нет, пожалуйста, спасибо, и, а, но, hallo, ja, nein, bitte, danke,
    hola, sí, gracias, por favor"""
)
_POINTER = _words(
    """it's, it is, its, that's, this is, it should be, it was, c'est, c'était, это, es ist, das ist"""
)
_LEAD_IN = _words(
    """i, i'm, i'd, i'll, am, it, it's, is, was, be, will, would, like, want, take, choose, prefer, let's, go,
    say, with, the, a, to, on, from, for, about, around, roughly, only, just, maybe, turned, je, j', veux, prends,
    préfère, choisis, voudrais, le, la, l', à, de, du, dès, partir, environ, pour, я, мне, хочу, беру, выбираю,
    давайте, давай, с, со, на, в, около, примерно, ich, bin, nehme, am, ab, etwa, el, quiero, tengo, desde"""
)
_QUESTION_WORD = _words(
    """what, what's, whats, who, who's, where, where's, when, why, how, which, do you, did you, did i, do i, am i,
    can you, can i, could you, is it, is there, is this, does, are you, tell me, remind me, explain, quel, quelle,
    quels, quelles, où, quand, comment, combien, pourquoi, qui, est-ce, qu'est-ce, c'est quoi, dis-moi, что, кто,
    где, когда, почему, зачем, как, какой, какая, какие, сколько, чем, расскажи, напомни, wer, wo, wann, warum,
    wie, welche, qué, quién, dónde, cuándo, cómo, cuál, cuánto"""
)

CORRECTION = _compile(_CORRECTION)
CHANGE = _compile(_CHANGE)
LEAD_IN = _compile(rf"(?:{_LEAD_IN}|{_CHANGE}|\W)*+")
OWNER = _words(
    "my, the, our, mon, ma, mes, le, la, l', мой, моя, моё, мою, мои, mein, meine, das, der, mi, el"
)
LINK = _words(
    """is, was, to, should be, will be, est, c'est, sera, en, par, pour, на, это, будет, ist, auf, es, a"""
)
SEPARATOR = _compile(
    rf"[,;]\s+|,(?=\D)|\s*\n\s*|(?<=\w{{3}})[.!]\s+|\s{_words('and, but, et, mais, и, а, und, y')}\s"
)
REJECTED = _compile(rf"{_words('not, instead of, pas, au lieu de, не, вместо, nicht')}\s+(.+)")
_FILLERS = _compile(rf"(?:{_CORRECTION}|{_COURTESY}|{_POINTER}|[\s,.!:;—–]|-(?!\d))*+")
_CLOSING = _compile(rf"\s(?:{_CORRECTION}|{_words('please, thanks, now, svp, merci, пожалуйста, bitte')})$")
_SENTENCE_WORD = _compile(
    _words(
        """i, i'm, i've, i'd, i'll, me, my, you, your, we, it, it's, is, are, was, am, this, that, not, don't,
        let's, tell, show, give, help, forget, remember, skip, later, why, what, idea, je, j', tu, vous, moi, mon,
        ma, est, pas, c'est, ça, oublie, aide, я, ты, вы, мне, меня, мой, моя, у, не, это, хочу, забудь, помоги,
        ich, du, mir, mein, ist, nicht, yo, mi, es, quiero"""
    )
)
_QUESTION = _compile(rf"¿|{_QUESTION_WORD}")
_CANCEL = _compile(
    "(?:"
    + _words(
        """i want to, i'd like to, i would like to, let's, just, can we, can you, je veux, je voudrais, on,
        j', я хочу, хочу, давай, давайте, я"""
    )
    + r"\s*)?"
    + _words(
        """cancel, stop, abort, quit, never mind, nevermind, forget it, forget about it, i changed my mind,
        i've changed my mind, i give up, not interested, i'm not interested, i don't want this, i don't want it,
        i don't want to continue, neither, annule, annuler, annulez, arrête, arrêter, arrêtez, laisse tomber,
        laissez tomber, j'ai changé d'avis, aucun des deux, отмена, отмени, отмените, отменить, стоп, хватит,
        передумал, передумала, abbrechen, stopp, cancelar, cancela"""
    )
    + r"(?P<what>(?:\s+[\w'’-]+){0,4})"
)
_WHATEVER = _compile(
    rf"""(?:{OWNER}|\W|{
        _words('''it, this, that, all, everything, anymore, whole, thing, process, application, request, order,
        purchase, tout, ça, cette, demande, всё, это, заявку, оформление, alles, todo''')
    })*+"""
)
GO_BACK = _compile(
    _words(
        "back, go back, undo, previous question, retour, revenir en arrière, назад, вернись, zurück, atrás"
    )
)
CARRY_ON = _compile(
    _words(
        """continue, let's continue, go on, carry on, resume, next, skip, skip it, skip this, where were we,
        repeat, continuer, continuons, reprenons, où en étions-nous, продолжим, продолжить, продолжай, дальше,
        weiter, continuar"""
    )
)
_MAX_PLAIN_WORDS = 8


def core(text: str) -> str:
    """The text without the words around it that carry nothing: "oh, sorry, it's Lyon, thanks" is "Lyon"."""
    opening = _FILLERS.match(text)
    rest = text[opening.end() if opening else 0 :].rstrip(" \n.,!?;")
    return _CLOSING.sub("", rest).rstrip(" ,")


def is_question(text: str) -> bool:
    opening = core(text)
    return text.rstrip(" !.").endswith(("?", "？")) or bool(
        _QUESTION.match(opening) and not _is_name(opening)
    )


def _is_name(text: str) -> bool:
    return " " in text and text.istitle() and not re.search(r"\bI\b", text)


def is_plain(text: str) -> bool:
    """Whether the text could be a bare name, place or code, as opposed to a sentence."""
    if not re.search(r"\w", text) or len(text.split()) > _MAX_PLAIN_WORDS:
        return False
    return _is_name(text) or not _SENTENCE_WORD.search(text)


def cancels(text: str, names: Iterable[str]) -> bool:
    """ "Cancel" and "cancel the claim" do; "cancel my dentist" does not. `names` are the flow's own words."""
    for clause in SEPARATOR.split(text):
        if match := _CANCEL.fullmatch(core(clause)):
            what = re.sub(any_of(names), "", match["what"], flags=re.IGNORECASE)
            if _WHATEVER.fullmatch(what):
                return True
    return False


def opening_answer(text: str) -> bool | None:
    """The yes or no that a longer message starts with: "yes, and I'm 34"."""
    first = re.split(r"[,.;!]|\s(?=\w)", text.strip(), maxsplit=1)[0]
    # "I don't" and "it is" are answers when they stand alone, not when they open a sentence.
    return yes_or_no(first) if len(first) > 1 else None


def agrees(text: str) -> bool:
    """Whether a message that a model took for a yes can be one: it opens with a yes and holds nothing back."""
    if yes_or_no(text) is not None:
        return bool(yes_or_no(text))
    doubt = _words(
        """but, if, unless, not, no, don't, wait, first, later, after, before, mais, si, pas, non, но, если, не,
        нет, aber, wenn, nicht, pero"""
    )
    is_yes = opening_answer(text) or yes_or_no(SEPARATOR.split(text)[0])
    return bool(is_yes) and not re.search(rf"[?？]|{doubt}|{_CORRECTION}|{_CHANGE}", text, re.IGNORECASE)


def asks_for_something(text: str) -> bool:
    """ "Can you change the plan?" is a request; "how do I change the plan?" is a question."""
    openings = _words(
        """can you, could you, can we, could we, would you, peux-tu, pouvez-vous, tu peux, vous pouvez, можешь,
        можете, kannst du, können sie, puedes, puede"""
    )
    return bool(re.match(openings, core(text), re.IGNORECASE))
