"""Mistral's client, with the cache hits of a streamed reply kept."""

from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_mistralai import ChatMistralAI


class Mistral(ChatMistralAI):
    def completion_with_retry(self, run_manager: Any = None, **request: Any) -> Any:
        seen = request.pop("usage_seen", None)
        response = super().completion_with_retry(run_manager, **request)
        return response if seen is None else _noting_usage(response, seen)

    def _stream(self, *arguments: Any, **options: Any) -> Iterator[ChatGenerationChunk]:
        seen: dict[str, Any] = {}
        for chunk in super()._stream(*arguments, usage_seen=seen, **options):
            if isinstance(chunk.message, AIMessageChunk) and chunk.message.usage_metadata:
                cached = (seen.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
                chunk.message.usage_metadata["input_token_details"] = {"cache_read": cached}
            yield chunk


def _noting_usage(events: Iterator[dict[str, Any]], seen: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for event in events:
        seen.update(event.get("usage") or {})
        yield event
