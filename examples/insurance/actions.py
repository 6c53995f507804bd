"""The example's actions. No money moves: each writes a row to a local ledger that holds no personal data."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from platformdirs import user_data_path

from longthread.flows import ActionCall, ActionRefused
from longthread.settings import load_settings

MONTHLY_EUROS = {"basic": 9, "standard": 19, "premium": 29}
DECLINED_TEST_CARD = "4000000000000002"


def _digits(card: str) -> str:
    return "".join(filter(str.isdecimal, card))


def has_card_checksum(card: str) -> bool:
    """The Luhn check, which catches one wrong digit and most swaps."""
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(_digits(card))))
    return sum(sum(divmod(number, 10)) for number in weighted) % 10 == 0


def take_payment(call: ActionCall) -> dict[str, str | int]:
    if _digits(call.slots["card"]) == DECLINED_TEST_CARD:
        declined = {"en": "The card was declined.", "fr": "La carte a été refusée.", "ru": "Карта отклонена."}
        raise ActionRefused(declined, slot="card")
    price = MONTHLY_EUROS[call.slots["plan"]]
    _record(call.key, f"example payment, {call.slots['plan']} plan", price)
    return {"policy": f"EX-{call.key[:8].upper()}", "price": price}


def file_claim(call: ActionCall) -> dict[str, str]:
    _record(call.key, "example claim", call.slots["amount"])
    return {"reference": f"CL-{call.key[:8].upper()}"}


def _ledger_path() -> Path:
    """INSURANCE_LEDGER, or else beside the database that the settings name."""
    database = load_settings().database
    folder = user_data_path("longthread") if "://" in database else Path(database).expanduser().parent
    return Path(os.environ.get("INSURANCE_LEDGER") or folder / "example-ledger.db")


def _record(key: str, entry: str, euros: float) -> None:
    path = _ledger_path()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as ledger, ledger:
        ledger.execute("CREATE TABLE IF NOT EXISTS ledger (key TEXT PRIMARY KEY, entry TEXT, euros REAL)")
        # A crash just after this line brings the same key back, and the primary key makes that harmless.
        ledger.execute("INSERT OR IGNORE INTO ledger VALUES (?, ?, ?)", (key, entry, euros))
