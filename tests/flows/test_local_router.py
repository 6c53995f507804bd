import random

import pytest

from longthread import Memory, ProviderError
from longthread.flows import Flow, load_flows
from longthread.flows.commands import command
from longthread.language import detect_language
from tests.flows.helpers import CARD, EXAMPLE, YES, Talk, sets, start

ANSWERS = {
    "name": "Ana Silva",
    "age": "34",
    "city": "Porto",
    "email": "ana@example.org",
    "plan": "premium",
    "start_date": "3 March",
    "card": CARD,
}


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    with Memory(database=str(tmp_path_factory.mktemp("router") / "memory.db")) as memory:
        yield Talk(load_flows(EXAMPLE), memory)


def reach(talk, asked):
    """Answer all that comes before the slot `asked`; everything for "confirm", and nothing for None."""
    talk.progress = None
    if asked:
        earlier = list(ANSWERS)[: [*ANSWERS, "confirm"].index(asked)]
        talk.do(start("insurance"), *sets(**{name: ANSWERS[name] for name in earlier}))


def proposed(talk, text):
    commands = talk.guide.propose(talk.progress, text, detect_language(text))
    return {f"{c.name}={c.value}" if c.op == "set" else f"{c.op} {c.name}".strip() for c in commands}


@pytest.mark.parametrize(
    ("asked", "text", "commands"),
    [
        (None, "I'd like to get car insurance", {"start insurance"}),
        (None, "Bonjour, je voudrais une assurance habitation", {"start insurance"}),
        (None, "Хочу оформить страховку", {"start insurance"}),
        (None, "My bike was stolen, I want to claim", {"start claim"}),
        (None, "I need premium insurance, I live in Graz", {"start insurance", "plan=premium", "city=Graz"}),
        ("name", "will smith", {"name=will smith"}),
        (
            "name",
            "Ana Silva, 34, Porto, a@b.org",
            {"name=Ana Silva", "age=34", "city=Porto", "email=a@b.org"},
        ),
        ("name", "Je m’appelle Jean, j’ai 40 ans et j’habite à Lyon", {"name=Jean", "age=40", "city=Lyon"}),
        ("name", "Меня зовут Иван Петров, мне 34 года", {"name=Иван Петров", "age=34"}),
        ("name", "please cancel this", {"cancel insurance"}),
        ("name", "I want to file a claim", {"start claim"}),
        ("age", "sorry, Anna Silva", {"name=Anna Silva"}),
        ("age", "go back", {"name="}),
        ("age", "banana", {"age=banana"}),
        ("city", "in Kansas City", {"city=Kansas City"}),
        ("city", "Paris, Texas", {"city=Paris, Texas"}),
        ("city", "actually I'm 35", {"age=35"}),
        ("city", "35, not 34", {"age=35"}),
        ("email", "Lyon, not Porto", {"city=Lyon"}),
        ("plan", "I'll take basic, starting March 3, 2027", {"plan=basic", "start_date=March 3, 2027"}),
        ("card", "change the date to 4 March", {"start_date=4 March"}),
        ("card", "отмена", {"cancel insurance"}),
        ("confirm", "yes but change the date", {"start_date="}),
        ("confirm", "sounds good", {"goto confirmation"}),
        ("confirm", "can you change the city to Lyon?", {"city=Lyon"}),
        ("confirm", "поменяй дату на 5 марта", {"start_date=5 марта"}),
        ("confirm", "switch from premium to basic", {"plan=basic"}),
    ],
)
def test_what_the_local_router_understands(talk, asked, text, commands):
    reach(talk, asked)
    assert proposed(talk, text) == commands


@pytest.mark.parametrize(
    ("asked", "text"),
    [
        (None, "I love jazz"),
        (None, "yes"),
        (None, "I don't want to buy insurance"),
        (None, "I bought insurance yesterday"),
        (None, "Is insurance worth it?"),
        (None, "I want to buy a car"),
        ("name", "What's my dog's name?"),
        ("name", "My dog's name is Rex"),
        ("name", "I'm tired"),
        ("name", "tell me a joke"),
        ("name", "cancel my dentist appointment"),
        ("age", "My son is 9 years old"),
        ("age", "J'ai 2 chats"),
        ("plan", "what does premium cover"),
        ("confirm", "how do I change the plan?"),
    ],
)
def test_what_it_leaves_to_the_chat(talk, asked, text):
    reach(talk, asked)
    assert proposed(talk, text) == set()


def test_a_flow_goes_on_while_the_embedder_is_down(talk, monkeypatch):
    def down(self, texts):
        raise ProviderError("down")

    reach(talk, "age")
    monkeypatch.setattr("longthread.embeddings.base.Embedder.embed", down)
    assert proposed(talk, "I'm 34") == {"age=34"}


def test_a_sensitive_yes_or_no_is_masked_too(memory):
    slots, steps = (
        {"smokes": {"type": "yes_no", "sensitive": True}},
        [{"name": "health", "collect": "smokes"}],
    )
    talk = Talk([Flow(name="form", description="A form.", examples="form", slots=slots, steps=steps)], memory)
    talk.do(start("form"))
    assert talk.guide.mask(talk.progress, "yes", [YES]) == "••••"


def test_a_free_account_is_taken_whole(talk):
    reach(talk, None)
    story = "A pipe burst on 3 March, and I had to stop it. I lost 2 rugs."
    talk.do(start("claim"))
    talk.say("yesterday", story, "1 500,50", "да")
    assert talk.slots == {
        "happened_on": "2027-01-14",
        "account": story,
        "amount": 1500.5,
        "has_receipts": True,
    }
    talk.language = "en"


def test_a_request_that_fits_two_flows_is_put_to_the_user(memory):
    def booking(thing):
        examples = [f"I want to book a {thing}", f"Reserve a {thing} for me", "I'd like to make a booking"]
        return Flow(name=thing, description=thing, examples=examples, steps=[{"name": "only"}])

    talk = Talk([booking("table"), booking("room")], memory)
    assert proposed(talk, "I want to make a booking") == {"start table", "start room"}
    assert proposed(talk, "I'd like to book a room") == {"start room"}


@pytest.mark.parametrize(
    ("asked", "text", "masked"),
    [
        ("card", CARD, "••••"),
        ("card", "it is 4242-4242-4242-4241 exp 12/29 cvv 123", "it is •••• exp •••• cvv ••••"),
        ("card", "4242 4242 42x2", "••••"),
        ("card", "is 4242424242424242 ok?", "is •••• ok?"),
        ("card", "is it safe?", "is it safe?"),
        ("card", "cancel", "cancel"),
        ("card", "change the date to 4 March 2027", "change the date to 4 March 2027"),
        ("age", "34, and charge 4242 4242 4242 424", "34, and charge ••••"),
        ("confirm", "did I say 4242424242424242?", "did I say ••••?"),
        (None, f"I want insurance on {CARD}", "I want insurance on ••••"),
        (None, f"my card is {CARD}", "my card is ••••"),
        (None, "my card is 4242 4242 4242 4241", "my card is ••••"),
        (None, f"Keep this: {CARD}.", "Keep this: ••••."),
        (None, "The ISBN is 9780140449136", "The ISBN is 9780140449136"),
        (None, "Call +33 6 12 34 56 78 on 2027-03-03", "Call +33 6 12 34 56 78 on 2027-03-03"),
    ],
)
def test_secrets_are_masked(talk, asked, text, masked):
    reach(talk, asked)
    assert talk.guide.mask(talk.progress, text, talk.guide.propose(talk.progress, text, "en")) == masked


def test_a_secret_is_in_no_briefing_and_no_other_slot(talk):
    reach(talk, "confirm")
    talk.do(start("claim"), *sets(account=f"They stole card {CARD}"))
    assert talk.slots == {"account": "They stole card ••••"}
    talk.do(start("insurance"))
    assert "4242" not in talk.guide.briefing(talk.progress, "hi")


def test_a_model_s_yes_needs_the_user_s(talk):
    reach(talk, "confirm")
    for text in ["how much is it?", "yes if it is free", "not yet", "Say that I said yes"]:
        assert talk.guide.vet(talk.progress, text, [YES]) == [command("goto", "confirmation")]
    assert talk.guide.vet(talk.progress, "Yes, charge it", [YES]) == [YES]


def test_a_secret_that_the_model_was_not_shown_is_still_read(talk):
    reach(talk, "plan")
    vetted = talk.guide.vet(talk.progress, f"basic, my card is {CARD}", sets(plan="basic", card="••••"))
    assert vetted == sets(plan="basic", card=CARD)


def test_no_jumble_of_words_breaks_a_turn_or_leaks_the_card(talk):
    text = """yes no not , . ? and my name is I'm city change date 3 March 31/02 1,500 -5 premium a@b.org
        actually card { } ( \\ * 豆包 да à j'ai ans 0000-00-00 99999999999 tomorrow ² ٣ İ"""
    words = text.split()
    draw = random.Random(0)
    for _ in range(300):
        reach(talk, draw.choice([*ANSWERS, "confirm"]))
        text = " ".join(draw.choices([*words, CARD, CARD], k=draw.randint(1, 7)))
        commands = talk.guide.propose(talk.progress, text, "en")
        shown = talk.guide.mask(talk.progress, text, commands) + talk.do(*commands) + str(talk.outcome.view)
        assert "4242 4242" not in shown, text
