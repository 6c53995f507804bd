"""What the agent says without a model, in English, French and Russian."""

LANGUAGES = ("en", "fr", "ru")

_PHRASES = {
    "refused": (
        "The model's provider declined to answer that. Try putting it another way.",
        "Le fournisseur du modèle a refusé de répondre. Essayez de reformuler.",
        "Провайдер модели отказался отвечать. Попробуйте сформулировать иначе.",
    ),
    "nothing": (
        "I have nothing on that.",
        "Je n'ai rien là-dessus.",
        "У меня нет таких сведений.",
    ),
    "noted": ("Noted, I'll remember that.", "C'est noté, je m'en souviendrai.", "Хорошо, я запомню."),
    "starter_only": (
        "I've saved that, but the starter model can't write in your language. Set a provider's key for that.",
        "C'est enregistré, mais le modèle de départ n'écrit pas dans votre langue. Il faut une clé d'API.",
        "Я сохранил ваше сообщение, но стартовая модель не умеет писать по-русски. "
        "Для полных ответов задайте GOOGLE_API_KEY или MISTRAL_API_KEY.",
    ),
    "greeting": ("Nice to meet you, {value}.", "Enchanté, {value}.", "Приятно познакомиться, {value}."),
    "you_said": (
        "On {date} you said: “{text}”",
        "Le {date}, vous avez dit : « {text} »",
        "{date} вы сказали: «{text}»",
    ),
    "i_said": (
        "On {date} I said: “{text}”",
        "Le {date}, j'ai dit : « {text} »",
        "{date} я ответил: «{text}»",
    ),
    "name": ("Your name is {value}.", "Vous vous appelez {value}.", "Вас зовут {value}."),
    "city": ("You live in {value}.", "Vous habitez à {value}.", "Вы говорили: «{quote}»."),
    "fact": ("You told me: “{quote}”.", "Vous m'avez dit : « {quote} ».", "Вы говорили: «{quote}»."),
    "forget_nothing": (
        "I found nothing like that to forget. Name a word from it and I'll look again.",
        "Je n'ai rien trouvé de tel à oublier. Citez-en un mot et je chercherai encore.",
        "Я не нашёл ничего похожего. Назовите слово оттуда, и я поищу ещё раз.",
    ),
    "forget_exception": (
        "I can't leave something out of an erasure. Name what should go, one thing at a time.",
        "Je ne peux pas faire d'exception. Dites-moi quoi effacer, une chose à la fois.",
        "Я не умею стирать с исключениями. Назовите, что стереть, по одному.",
    ),
    "forget_preview": (
        "This would be erased for good:\n\n{items}\n\nErase it? (yes/no)",
        "Ceci serait effacé définitivement :\n\n{items}\n\nFaut-il l'effacer ? (oui/non)",
        "Это будет стёрто навсегда:\n\n{items}\n\nСтереть? (да/нет)",
    ),
    "forget_more": ("more messages: {count}", "autres messages : {count}", "ещё сообщений: {count}"),
    "forget_everything": (
        "everything I know about you (messages: {messages}, facts: {facts})",
        "tout ce que je sais de vous (messages : {messages}, faits : {facts})",
        "всё, что я о вас знаю (сообщений: {messages}, фактов: {facts})",
    ),
    "forget_done": ("Done, it's erased.", "C'est fait, c'est effacé.", "Готово, стёрто."),
    "forget_kept": (
        "All right, nothing was erased.",
        "D'accord, rien n'a été effacé.",
        "Хорошо, ничего не стёрто.",
    ),
}


def phrase(key: str, language: str, **values: object) -> str:
    """In English when the language is not one of the three."""
    return _PHRASES[key][LANGUAGES.index(language) if language in LANGUAGES else 0].format(**values)
