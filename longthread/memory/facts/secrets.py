"""Recognises card numbers, passwords and API keys, which never become facts."""

import re
from itertools import accumulate

from longthread.memory.facts.words import cue, flatten

_NUMBER = re.compile(r"\+?\d+(?:[ .\u00a0-]\d+)*")
_CARD_IN_GROUPS = re.compile(r"(?<![\d+])\d{4}([ -])\d{4}\1\d{4}\1\d{4}(?!\d)")
_CARD_DIGITS = range(13, 20)
_KEY = re.compile(
    r"\b(?:[sprk]k[-_][\w-]{12,}|AIza[\w-]{20,}|A[KS]IA[A-Z0-9]{16}|gh[pousr]_\w{20,}|github_pat_\w+"
    r"|xox[a-z]-[\w-]{10,}|hf_\w{20,}|glpat-[\w-]{15,}|eyJ[\w-]{10,}\.[\w-]{10,})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY|://[^\s/:]+:[^\s/@]+@"
    r"|(?<![\w/])(?=\w*\d)(?=\w*[a-z])(?=\w*[A-Z])[A-Za-z0-9]{28,}\b"
)
_SECRET_NAME = cue(
    r"pass(?:word|code|phrase|wd|wort)s?(?! (?:manager|reset|policy))|pwd?|(?<!-)pin|cvv|cvc|credentials?"
    r"|(?:api|access|secret|private|auth|bearer|wi-?fi|ssh)[ -]?(?:key|token|code)s?|client secret"
    r"|(?:seed|recovery) phrase|security code|card (?:number|no)|mots? de passe|mdp"
    r"|code (?:secret|confidentiel|wi-?fi)|clés? (?:d')?(?:api|secrète|privée|wi-?fi)|numéro de (?:ma )?carte"
    r"|kennwort|contraseña|senha|wachtwoord|hasło|парол\w+|пин|api[ -]ключ\w*|ключ\w* (?:от )?api"
    r"|номер (?:моей )?карты|비밀번호\w*"
)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _holds_card(number: str) -> bool:
    """Any run of its groups may be the card, since an expiry date or a code often follows."""
    groups = re.findall(r"\d+", number)
    runs = (
        run
        for start, first in enumerate(groups)
        if len(first) >= 4
        for run in accumulate(groups[start : start + 5])
    )
    return not number.startswith("+") and any(len(run) in _CARD_DIGITS and _passes_luhn(run) for run in runs)


def looks_secret(text: str) -> bool:
    """The text holds something shaped like a card number or a key."""
    return bool(_KEY.search(text) or _CARD_IN_GROUPS.search(text)) or any(
        map(_holds_card, _NUMBER.findall(text))
    )


def names_secret(text: str) -> bool:
    """The text speaks of a password or the like, whose value could have any shape."""
    return bool(_SECRET_NAME.search(flatten(text).replace("_", " ")) or re.search("密码|パスワード", text))
