import random
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from longthread import ProviderError
from tests.importers.conftest import said, transcripts
from tests.server.conftest import INSURANCE, START_INSURANCE, endless, eventually


class Conversation:
    """Keeps its history and resends it each turn, as OpenAI clients do."""

    def __init__(self, client, history=(), keep=1000, **options):
        self.api = openai.OpenAI(base_url=f"{client.base_url}/v1", api_key="unused", max_retries=0)
        self.history, self.keep, self.options = list(history), keep, options

    def create(self, text, **options):
        messages = [*self.history[-self.keep :], *said(text)]
        return self.api.chat.completions.create(
            model="longthread", messages=messages, **self.options, **options
        )

    def say(self, text):
        reply = self.create(text).choices[0].message.content
        self.history += said(text, reply)
        return reply

    @property
    def texts(self):
        return [message["content"] for message in self.history]


def test_memory_reaches_a_new_conversation(client, model):
    chat = Conversation(client)
    assert [each.id for each in chat.api.models.list()] == [chat.api.models.retrieve("longthread").id]
    chat.say("My dog is called Biscuit")
    completion = Conversation(client, [{"role": "system", "content": "Rhyme."}]).create(
        "What is my dog called?"
    )
    assert "Biscuit" in model.prompts()[-1]
    assert model.prompts()[-1].startswith("Rhyme.")
    assert (
        completion.usage.total_tokens
        == completion.usage.prompt_tokens + completion.usage.completion_tokens
        > 0
    )


def test_streaming(client, model):
    model.replies = "One two three."
    *chunks, last = Conversation(client).create("Count", stream=True, stream_options={"include_usage": True})
    assert [chunk.choices[0].delta.content for chunk in chunks] == ["One ", "two ", "three.", None]
    assert (chunks[0].choices[0].delta.role, chunks[-1].choices[0].finish_reason) == ("assistant", "stop")
    assert last.usage.completion_tokens > 0


@pytest.mark.parametrize("seed", range(3))
def test_interleaved_conversations_with_the_same_words_are_each_stored_once(client, memory, seed):
    chance = random.Random(seed)
    chats = [Conversation(client) for _ in range(3)]
    for chat in chats:
        chat.say("Hello")
    for _ in range(10):
        chance.choice(chats).say(chance.choice(["Hello", "Go on", "Why?"]))
    assert sorted(transcripts(memory)) == sorted(chat.texts for chat in chats)


def test_conversations_that_start_alike_at_the_same_moment_stay_apart(client, model, memory):
    both_running = threading.Barrier(2, timeout=20)
    model.replies = lambda text: f"Reply {both_running.wait()}"
    with ThreadPoolExecutor() as pool:
        first = pool.submit(Conversation(client).say, "Hello")
        eventually(lambda: both_running.n_waiting)
        Conversation(client).say("Hello")
        first.result()
    assert sorted(transcripts(memory)) == [["Hello", "Reply 0"], ["Hello", "Reply 1"]]


def test_a_client_that_trims_its_history_or_edits_keeps_its_thread(client, memory):
    chat = Conversation(client, keep=2)
    for text in ("one", "two", "three"):
        chat.say(text)
    del chat.history[-2:]
    chat.say("three, edited")
    chat.say("four")
    assert [texts[::2] for texts in transcripts(memory)] == [["one", "two", "three", "three, edited", "four"]]


def test_a_stopped_reply_keeps_its_thread(client, model, memory):
    model.replies = endless
    with Conversation(client).create("A story", stream=True) as stream:
        heard = next(stream).choices[0].delta.content
    eventually(lambda: len(transcripts(memory)[0]) == 2)
    model.replies = None
    Conversation(client, said("A story", heard)).say("Shorter")
    assert len(transcripts(memory)) == 1


def test_history_from_elsewhere_is_kept_once(client, model, memory):
    chat = Conversation(client, said("Call me Captain", "Aye."))
    assert [chat.say("Who am I?"), chat.say("Good")] == ["Understood."] * 2
    assert "Call me Captain" in model.prompts()[0]
    assert transcripts(memory) == [chat.texts]


def test_conversations_that_share_a_clients_examples_stay_apart(client, memory):
    for text in ("cats", "dogs"):
        Conversation(client, said("example", "answer")).say(text)
    assert [texts[2:] for texts in transcripts(memory)] == [["cats", "Understood."], ["dogs", "Understood."]]


@pytest.mark.parametrize("extent", ["message", "thread", "user"])
def test_erased_text_that_a_client_resends_does_not_come_back(client, model, memory, extent):
    chat = Conversation(client)
    for text in ("Hello", "My locker is zq-plum"):
        chat.say(text)
    secret = memory.search("ana", "zq-plum")[0]
    {
        "message": lambda: memory.forget("ana", [secret.id]),
        "thread": lambda: memory.forget_thread("ana", secret.thread_id),
        "user": lambda: memory.erase("ana"),
    }[extent]()
    model.calls.clear()
    chat.say("Which locker?")
    chat.say("Are you sure?")
    assert len(transcripts(memory)) == 1
    assert "zq-plum" not in str(model.calls) + str(transcripts(memory))


def test_a_secret_that_a_flow_masked_is_not_stored_when_resent(serve, model, memory):
    opening = "I need insurance, my card is 4111 1111 1111 1111"
    model.routes = {opening: START_INSURANCE}
    chat = Conversation(serve(flows=INSURANCE))
    chat.say(opening)
    chat.say("Ana Silva")
    assert len(transcripts(memory)) == 1
    assert "4111 1111" not in str(transcripts(memory))


@pytest.mark.parametrize("stream", [False, True])
def test_a_failure_is_an_api_error_and_a_retry_adds_no_duplicate(client, model, memory, stream):
    chat = Conversation(client)
    for text in ("first", "second"):
        model.replies = ProviderError("The model is down.")
        with pytest.raises(openai.InternalServerError, match="The model is down"):
            chat.create(text, stream=stream)
        model.replies = None
        chat.say(text)
    assert transcripts(memory) == [chat.texts]


def test_a_caller_may_name_the_thread_and_without_tokens_the_user(client, memory):
    for text in ("one", "two"):
        Conversation(client, user="ben", metadata={"thread_id": "t1"}).say(text)
    assert [each.text for each in memory.history("ben", "t1")][::2] == ["one", "two"]
    assert memory.threads("ana") == []


def test_what_the_agent_cannot_do_is_refused(client, memory):
    picture = [{"type": "image_url", "image_url": {"url": "data:,"}}]
    for content, options in [
        (picture, {}),
        ("### Task:\nGive a title.\n<chat_history>hi</chat_history>", {}),
        ("hi", {"n": 2}),
        ("hi", {"tool_choice": "required"}),
        ("hi", {"response_format": {"type": "json_object"}}),
    ]:
        with pytest.raises(openai.BadRequestError):
            Conversation(client).create(content, **options)
    assert memory.threads("ana") == []
