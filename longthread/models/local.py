"""A chat model that runs in this process, from a Hugging Face hub id or a folder."""

import gc
import json
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGenerationChunk, ChatResult

from longthread.errors import ProviderError

STARTER = "HuggingFaceTB/SmolLM2-360M-Instruct"

_SMALL_BYTES = 2_500_000_000
"""Weights of about 1.2 billion parameters at 16 bits."""
_SMALL_LIMITS = {"array": {"maxItems": 3}, "string": {"maxLength": 60}}
_NO_WHITESPACE = {"x-guidance": {"whitespace_flexible": False}}
_FILES = ["*.json", "*.jinja", "model*.safetensors"]
_LOADING = threading.RLock()


class LocalChatModel(BaseChatModel):
    model: str
    max_tokens: int = 1024

    @property
    def _llm_type(self) -> str:
        return "longthread-local"

    def is_small(self) -> bool:
        if self.model == STARTER:
            return True
        with _LOADING:
            return (
                sum(file.stat().st_size for file in model_folder(self.model).glob("*.safetensors"))
                < _SMALL_BYTES
            )

    def load(self) -> Any:
        with _LOADING:
            return _runner(self.model)

    def _grammar(self, schema: dict[str, Any]) -> str:
        return json.dumps(_bounded(schema) | _NO_WHITESPACE if self.is_small() else schema)

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, *_: Any, **options: Any
    ) -> ChatResult:
        return generate_from_stream(self._stream(messages, stop, **options))

    def _stream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, *_: Any, **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        runner = self.load()
        from mistralrs import ChatCompletionRequest

        schema = options.get("response_format", {}).get("json_schema", {}).get("schema")
        request = ChatCompletionRequest(
            messages=convert_to_openai_messages(messages),
            model="default",
            max_tokens=self.max_tokens,
            stop_seqs=stop,
            temperature=0,
            # Small models loop without it; JSON needs its repeats.
            repetition_penalty=None if schema else 1.1,
            grammar=self._grammar(schema) if schema else None,
            grammar_type="json_schema" if schema else None,
            enable_thinking=False,
            stream=True,
        )
        for chunk in runner.send_chat_completion_request(request):
            choice = chunk.choices[0]
            piece = AIMessageChunk(content=choice.delta.content or "")
            if choice.finish_reason:
                piece.response_metadata["finish_reason"] = choice.finish_reason
            if choice.finish_reason and chunk.usage:
                piece.usage_metadata = {
                    "input_tokens": chunk.usage.prompt_tokens,
                    "output_tokens": chunk.usage.completion_tokens,
                    "total_tokens": chunk.usage.total_tokens,
                }
            yield ChatGenerationChunk(message=piece)


def _bounded(schema: dict[str, Any]) -> dict[str, Any]:
    """A small model ends no list or string by itself, and would always be cut off."""
    bounded = schema | ({} if "enum" in schema else _SMALL_LIMITS.get(schema["type"], {}))
    if "items" in schema:
        bounded["items"] = _bounded(schema["items"])
    if "properties" in schema:
        bounded["properties"] = {name: _bounded(field) for name, field in schema["properties"].items()}
    return bounded


def _is_complete(folder: Path) -> bool:
    described = all((folder / name).is_file() for name in ("config.json", "tokenizer.json"))
    return described and any(folder.glob("*.safetensors"))


@cache
def model_folder(model: str) -> Path:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _download(model)
    if not _is_complete(folder):
        raise ProviderError(
            f"local:{model} lacks config.json, tokenizer.json or *.safetensors. Name a model that has them."
        )
    return folder


def _download(model: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    with suppress(OSError, ValueError):
        if _is_complete(
            cached := Path(snapshot_download(model, allow_patterns=_FILES, local_files_only=True))
        ):
            return cached
    try:
        folder = Path(snapshot_download(model, allow_patterns=_FILES))
    except Exception as error:  # the hub's own errors, its HTTP client's, and the disk's
        raise ProviderError(
            f"Cannot download the model {model} ({type(error).__name__}). Check the name, the connection and "
            "the disk space and try again, or set GOOGLE_API_KEY or MISTRAL_API_KEY to use a hosted model."
        ) from error
    # The hub leaves its progress bars open, and they would print again whenever they were collected.
    gc.collect()
    return folder


@cache
def _runner(model: str) -> Any:
    folder = model_folder(model)
    os.environ.setdefault("RUST_LOG", "off")
    from mistralrs import Runner, Which

    try:
        return Runner(Which.Plain(model_id=str(folder)), in_situ_quant="Q8_0", token_source="none")  # type: ignore[arg-type]
    except ValueError as error:
        raise ProviderError(
            f"Cannot load local:{model} ({str(error).splitlines()[0]}). If {folder} is damaged, delete it "
            "and try again; otherwise name a model that mistral.rs supports."
        ) from error
