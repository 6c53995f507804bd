"""Calls and tokens."""

from langchain_core.messages import AIMessage
from typing_extensions import TypedDict


class Usage(TypedDict):
    calls: int
    input_tokens: int
    cached_tokens: int
    """The part of `input_tokens` that the provider read from its cache."""
    output_tokens: int


def no_usage() -> Usage:
    return Usage(calls=0, input_tokens=0, cached_tokens=0, output_tokens=0)


def add_tokens(usage: Usage, message: AIMessage) -> None:
    if counted := getattr(message, "usage_metadata", None):
        # Mistral's client leaves the cache hits in the raw response.
        raw = (message.response_metadata.get("token_usage") or {}).get("prompt_tokens_details") or {}
        cached = counted.get("input_token_details", {}).get("cache_read") or raw.get("cached_tokens")
        usage["input_tokens"] += counted["input_tokens"]
        usage["cached_tokens"] += cached or 0
        usage["output_tokens"] += counted["output_tokens"]
