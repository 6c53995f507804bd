"""Each claim here stands for a model's output; code alone decides whether it becomes a fact."""

from datetime import UTC, datetime
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longthread import Message
from longthread.memory.facts.grounding import Claim, ground
from longthread.memory.facts.words import flatten

SAID = datetime(2022, 3, 1, 9, tzinfo=UTC)


def check(text, attribute, value, quote=None, subject="user", asked="", **rest):
    message = Message(id="m", thread_id="t", role="user", text=text, time=SAID)
    return ground(
        Claim(subject, attribute, value, text if quote is None else quote, **rest), message, UTC, asked=asked
    )


@pytest.mark.parametrize(
    ("text", "attribute", "value"),
    [
        ("I'm from Berlin, what's the weather?", "city", "Berlin"),
        ("Can you remember that I live in Paris?", "city", "Paris"),
        ("Moved to Graz last week", "city", "Graz"),
        ("I don't like Lyon much but I live in Nice", "city", "Nice"),
        ("I can’t stand olives now", "dislikes", "olives"),
        ("I don't eat meat", "diet", "meat"),
        ("My sister and I live in Oslo", "city", "Oslo"),
        ("J'habite à Besançon", "city", "Besancon"),
        ("Живу в Москве", "city", "Москва"),
        ("У меня есть кошка", "pet", "кошка"),
        ("Ich wohne in München", "city", "München"),
        ("我的狗叫豆包", "dog_name", "豆包"),
        ("My address is 12 St. Mary's Road, Leeds", "address", "12 St. Mary's Road, Leeds"),
        ("My phone is +33 6 12 34 56 78", "phone", "+33 6 12 34 56 78"),
        ("I write C++ at work", "skill", "C++"),
        ("My password is hunter2, and I live in Oslo", "city", "Oslo"),
        ("I said I'd tell you. I am diabetic", "condition", "diabetic"),
        ("I live in Nice", "city", "Nice"),
        ("Je suis né le 3 mars 1990", "birth_date", "3 mars 1990"),
        ("我叫Ana", "name", "Ana"),
        ("我今年30岁", "age", "30"),
        ("저는 Google에서 일해요", "employer", "Google"),
        ("אני גר בחיפה", "city", "חיפה"),
        ("Mieszkam w Krakowie", "city", "Kraków"),
        ("Asun Helsingissä", "city", "Helsinki"),
        ("Живу в Нижнем Новгороде", "city", "Нижний Новгород"),
        ("Don't forget I live in Graz", "city", "Graz"),
        ("N'oublie pas que j'habite à Lyon", "city", "Lyon"),
        ("Не забудь что я живу в Казани", "city", "Казань"),
        ("I don't like olives but love figs", "likes", "figs"),
        ("I'm allergic to peanuts: what can I eat?", "allergy", "peanuts"),
        ("My name is Ana and can you help?", "name", "Ana"),
        ("Can you suggest a dish, since I'm vegan?", "diet", "vegan"),
        ("As I said: I live in Graz", "city", "Graz"),
        ("Comme je t'ai dit : j'habite à Lyon", "city", "Lyon"),
        ("I work on a password manager", "project", "password manager"),
        ("J'habite à La Tour-du-Pin", "city", "La Tour-du-Pin"),
        ("I live in Graz and my password is hunter2", "city", "Graz"),
        ("My login is ana and my pw is hunter2", "login", "ana"),
        ("My sister is called Inês", "sister_name", "Inês"),
        ("My wife says I'm allergic to cats", "allergy", "cats"),
        ('My favourite book is "Dune"', "favourite_book", "Dune"),
        ("I want to move to Tokyo", "plan", "move to Tokyo"),
        ("Name: Ana\nCity: Graz", "city", "Graz"),
    ],
)
def test_what_the_user_says_is_accepted(text, attribute, value):
    claim = check(text, attribute, value)
    assert claim.value == value
    assert "hunter2" not in claim.quote


@pytest.mark.parametrize(
    ("text", "attribute", "value", "quote"),
    [
        ("I have a dog", "dog_name", "Rex", None),
        ("I have a dog", "dog_name", "Rex", "my dog Rex"),
        ("I live in Parma", "city", "Paris", None),
        ("I am 120 cm tall", "age", "12", "I am 12"),
        ("My name is Anna", "name", "Ann", "My name is Ann"),
        ("I live in Oslo", "city", "Oslo", ""),
        ("I live in Oslo", "city", "", None),
        ("thanks", "mood", "thanks", None),
        ("What's the weather in Paris?", "city", "Paris", "Paris"),
        ("Do I like jazz?", "likes", "jazz", "I like jazz"),
        ("I don't live in Paris", "city", "Paris", "live in Paris"),
        ("Je n'habite pas à Lyon", "city", "Lyon", None),
        ("Я не люблю джаз", "likes", "джаз", "люблю джаз"),
        ("I hate jazz", "likes", "jazz", None),
        ("If I lived in Rome I'd walk more", "city", "Rome", None),
        ("Raj wrote: 'I am diabetic'", "condition", "diabetic", "I am diabetic"),
        ("Raj said “I'm ill, I am diabetic”", "condition", "diabetic", "I am diabetic"),
        ("Радж написал: «я диабетик»", "condition", "диабетик", "я диабетик"),
        ("Raj is diabetic", "condition", "diabetic", None),
        ("My sister lives in Oslo", "city", "Oslo", None),
        ("My dog's name is Rex", "name", "Rex", None),
        ("Меня зовут Иван", "name", "Ивар", None),
        ("My sister is diabetic", "condition", "diabetic", None),
        ("My uncle lives in Rome", "city", "Rome", None),
        ("Raj told me he is diabetic", "condition", "diabetic", None),
        ("Raj wrote:\nI am diabetic", "condition", "diabetic", None),
        ('"I am diabetic", Raj wrote', "condition", "diabetic", None),
        ('Translate this: "Hello, I live in Rome"', "city", "Rome", None),
        ("Fix this sentence: I live in Paris", "city", "Paris", None),
        ("I have no dog", "pet", "dog", None),
        ("I don't like cats, dogs or birds", "likes", "dogs", None),
        ("If I lived in Rome, I'd be a chef", "job", "chef", None),
        ("I want to move to Tokyo", "city", "Tokyo", None),
        ("Do I live in Paris, or Rome?", "city", "Paris", None),
        ("My card is 4111111111111111 12/29", "card", "4111111111111111", None),
        ("Use 3782 822463 10005 1234", "card", "3782 822463 10005", None),
        ("My password:\nhunter2", "note", "hunter2", "hunter2"),
        ("My wifi key is hunter2", "note", "hunter2", "hunter2"),
        ("Mein WLAN-Kennwort ist hunter2", "note", "hunter2", "hunter2"),
        ("My card is 4111 1111 1111 1111", "number", "4111 1111 1111 1111", None),
        ("My card is 4111-1111-1111-1111", "number", "4111", "4111"),
        ("My password is hunter2", "note", "hunter2", "hunter2"),
        ("Mon mot de passe est soleil", "note", "soleil", None),
        ("Мой пароль — ромашка", "note", "ромашка", None),
        ("I log in with hunter2", "wifi_password", "hunter2", None),
        ("I use sk-abc123def456ghi789jkl", "tool", "sk-abc123def456ghi789jkl", None),
    ],
)
def test_what_the_user_does_not_say_or_must_not_be_kept_is_dropped(text, attribute, value, quote):
    assert check(text, attribute, value, quote) is None


def test_a_subject_must_be_one_that_was_named():
    assert check("Raj wrote: 'I am diabetic'", "condition", "diabetic", subject="Raj").subject == "Raj"
    assert check("It is due on 25 October", "deadline", "25 October", subject="project Alpha") is None
    assert check(
        "It is due on 25 October", "deadline", "25 October", subject="Alpha", asked="When is Alpha due?"
    )


def test_a_bare_answer_counts():
    assert check("Berlin", "city", "Berlin", asked="Where do you live?")


def test_relative_dates_resolve_against_the_message():
    assert check("I ran a race yesterday", "event", "ran a race").since.date().isoformat() == "2022-02-28"
    due = check("Alpha is due tomorrow", "deadline", "tomorrow", subject="Alpha")
    assert (due.value, due.since) == ("tomorrow (2022-03-02)", SAID)


def test_a_retraction_needs_words_that_retract():
    assert check("I sold the Volvo", "car", "Volvo", ended=True)
    assert check("I washed the Volvo", "car", "Volvo", ended=True) is None
    assert check("Я продал машину", "car", "Volvo", ended=True)
    for unrelated in ["I have a new bike", "I'm not sure about the weather", "I sold my bike"]:
        assert check(unrelated, "allergy", "peanuts", ended=True) is None


@settings(derandomize=True, deadline=None, max_examples=300)
@given(text=st.text(min_size=1, max_size=60), value=st.text(max_size=8), start=st.integers(0, 30))
def test_any_accepted_claim_quotes_the_message(text, value, start):
    assert len(flatten(text)) == len(text)
    for candidate in (value, text[start : start + 6]):
        claim = check(text, "thing", candidate, text[start:])
        if claim:
            assert "".join(flatten(claim.quote).split()) in "".join(flatten(normalize("NFC", text)).split())
