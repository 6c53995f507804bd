"""Turns `provider:name`, or the keys that are set, into an answering model and a router."""

from dataclasses import dataclass
from functools import cached_property

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from longthread.errors import ConfigError, missing_extra
from longthread.models.chat import Model
from longthread.models.local import STARTER, LocalChatModel
from longthread.settings import Settings

GEMINI, GEMINI_ROUTER = "google_genai:gemini-3.6-flash", "google_genai:gemini-3.5-flash-lite"
MISTRAL, MISTRAL_ROUTER = "mistralai:mistral-large-4", "mistralai:mistral-small-2603"
_GEMINI_SHORTEST_TIMEOUT = 10

ModelSpec = BaseChatModel | str


@dataclass(frozen=True)
class Models:
    answerer: Model
    dedicated_router: Model | None

    @cached_property
    def router(self) -> Model | None:
        """The model that routes and extracts; None leaves both to local rules."""
        if self.dedicated_router:
            return self.dedicated_router
        return self.answerer if self.answerer.has_structured_output and not self.answerer.is_small else None

    @property
    def writer(self) -> Model | None:
        """The model for summaries and translations."""
        return self.router or (None if self.answerer.is_small else self.answerer)


def choose_models(settings: Settings, model: ModelSpec | None, router_model: ModelSpec | None) -> Models:
    keyed = GEMINI if settings.google_api_key else MISTRAL if settings.mistral_api_key else None
    answerer = load_model(model or settings.model or keyed or f"local:{STARTER}", settings)
    router_model = router_model or settings.router_model
    if router_model is None and settings.google_api_key:
        router_model = GEMINI_ROUTER
    if router_model is None and settings.mistral_api_key and answerer.provider == "mistralai":
        router_model = MISTRAL_ROUTER
    router = load_model(router_model, settings) if router_model else None
    if router and not router.has_structured_output:
        raise ConfigError(
            f"{router.label} has no structured output, so it cannot route. Name another router_model."
        )
    return Models(answerer, router)


def load_model(spec: ModelSpec, settings: Settings) -> Model:
    if isinstance(spec, BaseChatModel):
        return Model(spec)
    if not isinstance(spec, str):
        raise ConfigError(
            f"A {type(spec).__name__} is not a chat model. Pass the LangChain chat model itself, without "
            "bind or with_retry, or a provider:name."
        )
    provider, _, name = spec.strip().partition(":")
    if provider not in _BUILDERS or not name:
        raise ConfigError(
            f"Unknown model {spec!r:.80}. Pass a LangChain chat model or provider:name, where the provider "
            f"is one of {', '.join(_BUILDERS)}; for example {GEMINI}."
        )
    return Model(_BUILDERS[provider](name, settings))


def _required(key: SecretStr | None, variable: str) -> SecretStr:
    if key is None:
        raise ConfigError(f"This model needs a key. Set {variable} in the environment or in .env.")
    value = key.get_secret_value().strip()
    if not (value.isascii() and value.isprintable()):
        raise ConfigError(
            f"The key holds a character that no key has, such as a curly quote. Check {variable}."
        )
    return SecretStr(value)


# Each client makes one attempt, so that `providers.with_retries` is the only retry policy.


def _gemini(name: str, settings: Settings) -> BaseChatModel:
    key = _required(settings.google_api_key, "GOOGLE_API_KEY")
    from langchain_google_genai import ChatGoogleGenerativeAI

    return ChatGoogleGenerativeAI(
        model=name,
        api_key=key,
        base_url=settings.gemini_base_url,
        timeout=max(settings.model_timeout, _GEMINI_SHORTEST_TIMEOUT),
        max_retries=1,
        vertexai=False,
        use_interactions_api=False,
        # Its default is "medium", which spends seconds and tokens before a chat reply.
        thinking_level="low" if GEMINI.endswith(f":{name}") else None,
    )


def _mistral(name: str, settings: Settings) -> BaseChatModel:
    key = _required(settings.mistral_api_key, "MISTRAL_API_KEY")
    from longthread.models.mistral import Mistral

    return Mistral(
        model_name=name,
        api_key=key,
        base_url=settings.mistral_base_url,
        timeout=settings.model_timeout,
        max_retries=1,
        temperature=0.3,
    )


def _openai(name: str, settings: Settings) -> BaseChatModel:
    try:
        from langchain_openai import ChatOpenAI
    except ModuleNotFoundError as error:
        raise missing_extra("An OpenAI-compatible model", "openai") from error
    # Local servers take no key, but the client insists on one.
    key = settings.openai_api_key or (SecretStr("none") if settings.openai_base_url else None)
    return ChatOpenAI(
        model=name,
        api_key=_required(key, "OPENAI_API_KEY, or OPENAI_BASE_URL for a local server,"),
        base_url=settings.openai_base_url,
        timeout=settings.model_timeout,
        max_retries=0,
        stream_usage=True,
    )


def _local(name: str, settings: Settings) -> BaseChatModel:
    # When the starter goes on for longer than this, it is usually repeating itself.
    return LocalChatModel(model=name, max_tokens=320) if name == STARTER else LocalChatModel(model=name)


_BUILDERS = {"google_genai": _gemini, "mistralai": _mistral, "openai": _openai, "local": _local}
