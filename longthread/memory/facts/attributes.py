"""What code knows about common attributes, whatever a model says of them."""

import re

from longthread.memory.facts.words import flatten

PROFILE = ("name", "city", "country", "age", "job", "employer", "language", "allergy", "diet")
"""The attributes that come first in the profile."""

OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}

ROLES = frozenset(["job", "employer", "role"])
"""People hold several at once, so a new one replaces the old only when the user speaks of a change."""

CURRENT = frozenset(["city", "country", "address", *ROLES])
"""Said in the past tense, these are history."""

NAMES = frozenset(["name", "child", "pet"])

_SINGLE = frozenset(
    ["name", "city", "country", "address", "age", "birth_date", "hometown", "timezone", "deadline"]
)
_MANY = frozenset(
    ["likes", "dislikes", "hobby", "allergy", "language", "pet", "child", "skill", "event", "note"]
)
_SYNONYMS = {
    "name": "first_name full_name user_name",
    "city": "location residence lives_in current_city current_location home_city city_of_residence",
    "address": "home_address street_address",
    "birth_date": "birthday date_of_birth birthdate",
    "job": "occupation profession job_title work",
    "employer": "company workplace works_at",
    "likes": "like loves love enjoys interest interests",
    "dislikes": "dislike hates hate",
    "hobby": "hobbies",
    "allergy": "allergies allergic_to",
    "language": "languages speaks",
    "pet": "pets",
    "child": "children",
    "email": "e_mail email_address",
    "phone": "phone_number",
    "deadline": "due_date",
}
_CANONICAL = {synonym: name for name, synonyms in _SYNONYMS.items() for synonym in synonyms.split()}


def canonical(attribute: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", attribute.lower()))
    return _CANONICAL.get(flatten(name), name)


def holds_many(attribute: str, claimed: bool) -> bool:
    return attribute in _MANY or (claimed and attribute not in _SINGLE)
