import pytest

from longthread.language import detect_language, yes_or_no


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Hi, I'm Ana", "en"),
        ("What does 豆包 mean in the story?", "en"),
        ("My name is Иван Петров", "en"),
        ("Je voudrais une assurance", "fr"),
        ("J’habite à Lyon", "fr"),
        ("oui", "fr"),
        ("Хочу купить iPhone", "ru"),
        ("Да", "ru"),
        ("Привіт, як справи?", "uk"),
        ("Wo wohne ich?", "de"),
        ("¿Dónde vivo yo?", "es"),
        ("Mi chiamo Luca e abito a Roma", "it"),
        ("Eu moro em Lisboa", "pt"),
        ("我的狗叫豆包", "zh"),
        ("私の犬はポチです", "ja"),
    ],
)
def test_a_message_shows_its_language(text, language):
    assert detect_language(text, default="xx") == language


@pytest.mark.parametrize(
    "text", ["", "42", "ok", "no", "Ana", "Ana de la Cruz", "Le Havre", "Иван Петров", "the.end@my.org", "👍"]
)
def test_a_message_that_shows_none_keeps_the_default(text):
    assert detect_language(text, default="xx") == "xx"


@pytest.mark.parametrize(
    "text",
    [
        "yes",
        "Yes, please!",
        "OK.",
        "oui, c’est ça",
        "Да",
        "да, все верно",
        "ja",
        "sí",
        "sim",
        "是的。",
        "はい",
    ],
)
def test_a_plain_yes(text):
    assert yes_or_no(text) is True


@pytest.mark.parametrize(
    "text", ["no", "No thanks", "non merci", "нет, не надо", "nein", "nao", "不要", "いいえ"]
)
def test_a_plain_no(text):
    assert yes_or_no(text) is False


@pytest.mark.parametrize(
    "text",
    ["", "yes but change the date", "yes?", "yes no", "да нет", "not sure", "thanks", "yesterday", "对不对"],
)
def test_anything_else_is_neither(text):
    assert yes_or_no(text) is None
