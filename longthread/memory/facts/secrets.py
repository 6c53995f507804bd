"""Recognises card numbers, passwords and API keys, which never become facts."""

import re

from longthread.memory.facts.words import fold

_CARD = re.compile(r"(?<!\d)(?:\d[ .\u00a0-]?){12,18}\d(?!\d)")
_CARD_IN_GROUPS = re.compile(r"(?<![\d+])\d{4}([ -])\d{4}\1\d{4}\1\d{4}(?!\d)")
_KEY = re.compile(
    r"\b(?:[sprk]k[-_][\w-]{12,}|AIza[\w-]{20,}|A[KS]IA[A-Z0-9]{16}|gh[pousr]_\w{20,}|github_pat_\w+"
    r"|xox[a-z]-[\w-]{10,}|hf_\w{20,}|glpat-[\w-]{15,}|eyJ[\w-]{10,}\.[\w-]{10,})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY|://[^\s/:]+:[^\s/@]+@"
    r"|(?<![\w/])(?=\w*\d)(?=\w*[a-z])(?=\w*[A-Z])[A-Za-z0-9]{28,}\b"
)
_SECRET_NAME = re.compile(
    r"\b(?:pass(?:word|code|phrase|wd|wort)s?|pwd|pin|cvv|cvc|credentials?|(?:seed|recovery) phrase"
    r"|(?:api|access|secret|private|auth|bearer)[ -]?(?:key|token|code)s?|client secret|security code"
    r"|(?:credit |debit |bank )?card (?:number|no)|mots? de passe|mdp|code (?:secret|confidentiel|pin)"
    r"|cles? (?:d')?(?:api|secrete|privee)|numero de (?:ma )?carte|contrasena|senha"
    r"|парол\w+|пин|api[ -]ключ\w*|ключ\w* (?:от )?api|номер (?:моеи )?карты)\b|密码|パスワード"
)


def _passes_luhn(number: str) -> bool:
    digits = [int(character) for character in number if character.isdigit()][::-1]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def looks_secret(text: str) -> bool:
    """The text holds something shaped like a card number or a key."""
    return bool(_KEY.search(text) or _CARD_IN_GROUPS.search(text)) or any(
        _passes_luhn(match.group()) and not text[: match.start()].endswith("+")
        for match in _CARD.finditer(text)
    )


def names_secret(text: str) -> bool:
    """The text speaks of a password or the like, whose value could have any shape."""
    return bool(_SECRET_NAME.search(fold(text).replace("_", " ")))
