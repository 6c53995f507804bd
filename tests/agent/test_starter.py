"""The keyless default: the real starter model, with local rules in place of a router."""

import pytest
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from longthread import ProviderError, create_graph
from longthread.models.local import STARTER, LocalChatModel, model_folder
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


@pytest.mark.parametrize(
    ("statements", "question", "expected", "absent"),
    [
        (
            ["I'm allergic to nuts, fish and penicillin", "I'm also allergic to cats"],
            "What am I allergic to?",
            "penicillin cats",
            "",
        ),
        (
            ["I'm allergic to nuts", "Turns out I'm not allergic to nuts"],
            "What am I allergic to?",
            "nothing",
            "",
        ),
        (["I live in Porto", "I just moved house, I'm in Graz now"], "Where do I live?", "Graz", "Porto"),
        (
            ["I live in Porto", "I left Porto last month and settled in Graz"],
            "Where do I live?",
            "Graz",
            "Porto",
        ),
        (["I live in Porto", "Graz is home now"], "Where do I live?", "Graz", "Porto"),
        (["I live in Porto", "I don't live in Porto anymore"], "Where do I live?", "nothing", "Porto"),
        (["I live in Porto", "Sorry, I meant Lisbon"], "Where do I live?", "Lisbon", "Porto"),
        (
            ["I live in Porto", "I moved to Python 3.12", "I'm from Brazil"],
            "Where do I live?",
            "Porto",
            "Python",
        ),
        (["I live in Porto", "In 1995 I moved to Madrid"], "Where do I live?", "Porto", "Madrid"),
        (["I live in Porto", "When I was a kid we moved to Rome"], "Where do I live?", "Porto", "Rome"),
        (["I live in Porto", "I moved to Graz"], "Where did I live before?", "Porto", "Graz"),
        (["I live in Porto", "I moved to Graz"], "Do I still live in Porto?", "Graz", ""),
        (
            ["J'habite à Lyon", "On vient d'emménager à Nantes"],
            "Dans quelle ville je vis ?",
            "Nantes",
            "Lyon",
        ),
        (["Я живу в Твери", "Перебрался в Казань"], "В каком городе я живу?", "Казань", "Твери"),
        (["Я живу в Казани", "Я больше не живу в Казани"], "Где я живу?", "нет", "Казани"),
        (["My sister lives in Rome"], "Where do I live?", "nothing", ""),
        (["I'm from Brazil"], "Where am I from?", "Brazil", ""),
        (["I love jazz"], "What kind of music do I love?", "jazz", ""),
        (["Я обожаю джаз"], "Какую музыку я люблю?", "джаз", ""),
        (["I drive a red Toyota"], "What car do I drive?", "Toyota", ""),
        (["I'm 34"], "How old am I?", "34", ""),
        (["Hi, Viktor here", "Call me Monday", "I'm Catholic"], "Remind me what I'm called", "Viktor", ""),
        (["My name is Viktor"], "When was I born?", "nothing", ""),
        (["How do Python decorators work?"], "What did I ask you about Python?", "decorators", ""),
        (["Write a story. My name is Bond."], "What is my name?", "nothing", ""),
        (["I live in Porto"], "I love jazz, recommend me a club", "Generated", ""),
        (["I live in Porto"], "Please remove my address", "Erase Porto", ""),
        (["I live at 12 Rua das Flores", "Where do I live?"], "Forget my address", "Erase Flores", ""),
        (["I live in Porto"], "Delete all my data", "everything", ""),
        (["I live in Porto"], "Delete my branch", "Generated", ""),
        (["I live in Porto"], "Forget everything except my name", "can't", "Erase"),
    ],
)
def test_everyday_wordings(keyless, monkeypatch, statements, question, expected, absent):
    generated = ChatResult(generations=[ChatGeneration(message=AIMessage("Generated."))])
    monkeypatch.setattr(LocalChatModel, "_generate", lambda *arguments, **options: generated)
    reply = reply_after(keyless, statements, question)
    assert all(word in reply for word in expected.split()), reply
    assert not any(word in reply for word in absent.split()), reply
