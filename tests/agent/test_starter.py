"""The keyless default: the real starter model, with local rules in place of a router."""

import pytest

from longthread import ProviderError, create_graph
from longthread.models.local import STARTER, model_folder
from longthread.rules.forgetting import forget_target
from longthread.rules.questions import asks_about_memory
from longthread.rules.statements import stated_facts
from tests.fakes import chat, values


@pytest.fixture
def keyless():
    return create_graph()


def reply_after(graph, statements, question):
    for text in statements:
        chat(graph, text)
    return chat(graph, question, thread="t2")["messages"][-1].text


def test_the_model_itself_answers_and_never_routes(keyless):
    out = chat(keyless, "In one word, what is the capital of France?")
    assert "Paris" in out["messages"][-1].text
    assert list(out["usage"]) == ["answer"]
    assert "GOOGLE_API_KEY" in keyless.banner


@pytest.mark.parametrize(
    ("statements", "question", "expected"),
    [
        (["My name is Viktor"], "What is my name?", "Viktor"),
        (["my name is viktor"], "whats my name", "viktor"),
        (["Hi, I'm Ana"], "Do you remember my name?", "Ana"),
        (["Je m'appelle Léa"], "Comment je m'appelle ?", "Léa"),
        (["Меня зовут Виктор"], "Как меня зовут?", "Виктор"),
        (["My name is Viktor"], "Как меня зовут?", "Viktor"),
        (["My name is Ana", "My dog is called Biscuit"], "What is my dog's name?", "Biscuit"),
        (["Project Alpha: deadline 25 October"], "Do you remember when Alpha is due?", "25 October"),
        (["I love jazz", "I live in Oslo"], "What do you know about me?", "jazz"),
    ],
)
def test_it_remembers_across_threads(keyless, statements, question, expected):
    assert expected in reply_after(keyless, statements, question)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is my dog called?", "nothing on that"),
        ("What's my sister's name?", "nothing on that"),
        ("Where do I work?", "nothing on that"),
        ("Comment s'appelle mon chien ?", "rien là-dessus"),
        ("Как зовут мою собаку?", "нет таких сведений"),
    ],
)
def test_it_has_nothing_on_what_was_never_said(keyless, question, expected):
    assert expected in reply_after(keyless, ["My name is Viktor", "My cat is called Tom", question], question)


@pytest.mark.parametrize(
    ("statements", "question", "new", "old"),
    [
        (["I live in Porto", "I moved to Graz"], "Where do I live?", "Graz", "Porto"),
        (["I live in Porto", "We've just moved from Porto to Graz!"], "Which city am I in?", "Graz", "Porto"),
        (["J'habite à Lyon", "J'ai déménagé à Nantes"], "Où est-ce que j'habite ?", "Nantes", "Lyon"),
        (["Я живу в Казани", "Я переехал из Казани в Самару"], "Где я живу?", "Самар", "Казан"),
    ],
)
def test_after_a_move_it_does_not_give_the_old_city(keyless, statements, question, new, old):
    reply = reply_after(keyless, statements, question)
    assert new in reply
    assert old not in reply


def test_it_quotes_what_no_fact_covers_and_prefers_the_newer(keyless):
    said = [
        ("user", "My dentist appointment is on Monday"),
        ("user", "Which novel should I read?"),
        ("assistant", "I recommend the book Piranesi."),
        ("user", "My dentist appointment is now on Friday"),
    ]
    keyless.memory.add("ana", [{"role": role, "content": text} for role, text in said], "old")
    assert "Friday" in reply_after(keyless, [], "When is my dentist appointment?")
    assert "Piranesi" in reply_after(keyless, [], "What book did you recommend?")


def test_the_russian_conversation_leaves_name_city_and_jazz(keyless):
    for text in ["Привет, меня зовут Виктор, я из Берлина", "Какая погода?", "Кстати, я обожаю джаз"]:
        chat(keyless, text)
    assert values(keyless.memory.facts("ana")) == ["Берлина", "Виктор", "джаз"]


@pytest.mark.parametrize(
    "text",
    [
        "How do I sort a list?",
        "I'm Sorry",
        "Call me later",
        "I love it",
        "Why is my code slow?",
        "I live in a flat",
        "Forget it",
    ],
)
def test_ordinary_chat_trips_no_rule(text):
    assert (stated_facts(text), asks_about_memory(text), forget_target(text)) == ([], False, None)


def test_local_takes_a_folder_and_names_the_remedy_for_a_bad_one(tmp_path):
    assert (
        "Viktor"
        in chat(create_graph(model=f"local:{model_folder(STARTER)}"), "I'm Viktor")["messages"][-1].text
    )
    with pytest.raises(ProviderError, match=r"lacks config\.json"):
        chat(create_graph(model=f"local:{tmp_path}"), "Hello")
