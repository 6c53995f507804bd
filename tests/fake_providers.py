"""A loopback server that speaks Gemini's, Mistral's and OpenAI's wire formats, and rejects what they reject.

The rules come from the providers' documentation, client sources and reported errors, not from live calls.
"""

import json
import re
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.fakes import ScriptedModel, WordEmbeddings, kind_of, said_in

KEY = "test-key"
GEMINI_MODELS = {"gemini-3.5-flash-lite", "gemini-3.6-flash", "gemini-3.8-flash", "gemini-embedding-2"}
MISTRAL_MODELS = {"mistral-small-2603", "mistral-large-4", "mistral-embed"}
GEMINI_FIELDS = {"contents", "systemInstruction", "generationConfig", "safetySettings", "cachedContent"}
MISTRAL_FIELDS = {
    "model",
    "messages",
    "temperature",
    "top_p",
    "stream",
    "response_format",
    "prompt_cache_key",
}
SCHEMA_KEYWORDS = {"type", "format", "title", "description", "enum", "items", "minItems", "maxItems"}
SCHEMA_KEYWORDS |= {"minimum", "maximum", "anyOf", "properties", "additionalProperties", "required"}


class RejectedError(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


def require(condition, message, status=400):
    if not condition:
        raise RejectedError(status, message)


@dataclass
class Request:
    provider: str
    model: str
    kind: str
    """route, extract, summarize, translate, answer, embed or cache."""
    body: dict
    text: str = ""
    """Everything that the model reads, apart from a cache."""


@dataclass
class Providers:
    """`faults[kind]` lists what goes wrong with the next requests of a kind, in order.

    A fault is an HTTP status, or one of hang, drop, break, truncate, empty, cut_off, refuse and block.
    """

    script: ScriptedModel = field(default_factory=ScriptedModel)
    faults: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    rejections: list = field(default_factory=list)
    caches: dict = field(default_factory=dict)

    def __enter__(self):
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), type("Bound", (Handler,), {"providers": self}))
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def environment(self, *names):
        """The variables that point "gemini", "mistral" or "openai" at this server."""
        each = {
            "gemini": {"GOOGLE_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.url},
            "mistral": {"MISTRAL_API_KEY": KEY, "MISTRAL_BASE_URL": f"{self.url}/v1"},
            "openai": {"OPENAI_BASE_URL": f"{self.url}/openai/v1"},
        }
        return {variable: value for name in names for variable, value in each[name].items()}

    def of(self, kind):
        return [request for request in self.requests if request.kind == kind]


def check_schema(schema, closed):
    require(set(schema) <= SCHEMA_KEYWORDS, f"Unsupported schema keywords {set(schema) - SCHEMA_KEYWORDS}")
    if closed and "properties" in schema:
        require(schema.get("additionalProperties") is False, "A strict schema must be closed")
        require(
            set(schema["required"]) == set(schema["properties"]), "A strict schema must require every field"
        )
    for child in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        check_schema(child, closed)


def text_of(content):
    return "".join(part.get("text", "") for part in content.get("parts", []))


def word_vector(text, size):
    """Not of unit length, like Gemini's reduced vectors."""
    return WordEmbeddings(size).embed_query(text.rpartition("|")[2])


class Handler(BaseHTTPRequestHandler):
    providers: Providers
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            (self.gemini if self.path.startswith("/v1beta/") else self.completions)(body)
        except RejectedError as error:
            self.providers.rejections.append(error.message)
            self.fail(error.status, error.message)
        except ConnectionError:
            self.close_connection = True

    do_DELETE = do_POST

    def fail(self, status, message):
        google = {"error": {"code": status, "message": message, "status": "FAILED"}}
        self.send_json(google if "/v1beta/" in self.path else {"object": "error", "message": message}, status)

    def send_json(self, payload, status=200):
        data = json.dumps(payload).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def send_events(self, events, fault):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in events:
            data = f"data: {event if isinstance(event, str) else json.dumps(event)}\r\n\r\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            if fault == "break":
                raise ConnectionError
            if fault == "truncate":
                break
        self.wfile.write(b"0\r\n\r\n")

    def admit(self, request):
        """Record the request and give its fault, unless the fault leaves nothing more to send."""
        self.providers.requests.append(request)
        waiting = self.providers.faults.get(request.kind)
        fault = waiting.pop(0) if waiting else None
        if fault == "hang":
            self.providers.closing.wait(30)
        if isinstance(fault, int):
            self.fail(fault, "Scripted failure")
        if fault in ("hang", "drop") or isinstance(fault, int):
            raise ConnectionError
        return fault

    def pieces(self, request, last_turn, fault):
        if fault in ("empty", "refuse", "block"):
            return []
        text = self.providers.script.respond(request.kind, said_in(request.kind, last_turn))
        if not isinstance(text, str):
            return text
        return re.findall(r"\s*\S+\s*", text[: len(text) * 2 // 3] if fault == "cut_off" else text)

    def gemini(self, body):
        require(self.headers.get("x-goog-api-key") == KEY, "API key not valid. Please pass a valid API key.")
        require(int(self.headers.get("X-Server-Timeout", 10)) >= 10, "Minimum allowed deadline is 10s.")
        if "cachedContents" in self.path:
            return self.gemini_cache(body)
        model, method = re.match(r"/v1beta/models/(.+):(\w+)", self.path).groups()
        require(model in GEMINI_MODELS, f"models/{model} is not found for API version v1beta", 404)
        if method == "batchEmbedContents":
            require(len(body["requests"]) <= 100, "At most 100 requests can be in one batch")
            self.admit(Request("gemini", model, "embed", body))
            rows = [
                word_vector(text_of(r["content"]), r.get("outputDimensionality", 3072))
                for r in body["requests"]
            ]
            return self.send_json({"embeddings": [{"values": row} for row in rows]})
        cached = self.check_gemini(model, body)
        system, turns = text_of(body.get("systemInstruction", {})), [text_of(c) for c in body["contents"]]
        request = Request("gemini", model, kind_of(system), body, "\n".join([system, *turns]))
        fault = self.admit(request)
        reason = {"cut_off": "MAX_TOKENS", "refuse": "SAFETY"}.get(fault, "STOP")
        usage = {"promptTokenCount": len(request.text) // 4 + cached, "cachedContentTokenCount": cached}
        usage |= {"candidatesTokenCount": 7, "totalTokenCount": usage["promptTokenCount"] + 7}

        def event(text, final):
            if fault == "block":
                return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
            parts = [{"text": text} | ({"thoughtSignature": "c2lnbmVk"} if final else {})]
            candidate = {"content": {"role": "model", "parts": parts}} | (
                {"finishReason": reason} if final else {}
            )
            return {"candidates": [candidate], "modelVersion": model} | (
                {"usageMetadata": usage} if final else {}
            )

        def events():
            yield from (event(piece, False) for piece in pieces)
            yield event("", True)

        pieces = self.pieces(request, turns[-1], fault)
        if method == "streamGenerateContent":
            return self.send_events(events(), fault)
        return self.send_json(event("".join(pieces), True))

    def check_gemini(self, model, body):
        """Returns the tokens that come from a cache."""
        require(set(body) <= GEMINI_FIELDS, f"Unknown name {set(body) - GEMINI_FIELDS}")
        roles, options = [content["role"] for content in body["contents"]], body.get("generationConfig", {})
        require(roles[0] == roles[-1] == "user", "The first and last turns must be the user's")
        require(all(text_of(content).strip() for content in body["contents"]), "A text part is empty")
        require(not {"temperature", "topP", "topK"} & set(options), "This model has fixed sampling")
        level = json.dumps(options.get("thinkingConfig", {})).lower()
        require("minimal" not in level or model != "gemini-3.8-flash", "Thinking level is not supported")
        if "responseJsonSchema" in options:
            require(options.get("responseMimeType") == "application/json", "A schema needs a JSON mime type")
            check_schema(options["responseJsonSchema"], closed=False)
        if "cachedContent" not in body:
            return 0
        cache = self.providers.caches.get(body["cachedContent"])
        require(cache and cache["until"] > time.time(), "CachedContent not found (or permission denied)", 403)
        require("systemInstruction" not in body, "CachedContent can not be used with system_instruction")
        require(cache["model"].endswith(model), "The request and the CachedContent must use the same model")
        return cache["tokens"]

    def gemini_cache(self, body):
        caches = self.providers.caches
        if self.command == "DELETE":
            found = caches.pop(self.path.removeprefix("/v1beta/"), None)
            require(found, "CachedContent not found (or permission denied)", 403)
            return self.send_json({})
        text = "\n".join(map(text_of, [body["systemInstruction"], *body["contents"]]))
        self.admit(Request("gemini", body["model"], "cache", body, text))
        require(len(text) // 4 >= 4096, "Cached content is too small. min_total_token_count=4096")
        name, until = f"cachedContents/{uuid.uuid4().hex}", time.time() + float(body["ttl"].removesuffix("s"))
        caches[name] = {"model": body["model"], "tokens": len(text) // 4, "until": until}
        return self.send_json({"name": name, "model": body["model"]})

    def completions(self, body):
        provider, model = "openai" if self.path.startswith("/openai/") else "mistral", body["model"]
        if provider == "mistral":
            require(self.headers.get("Authorization") == f"Bearer {KEY}", "Unauthorized", 401)
            require(model in MISTRAL_MODELS, f"Invalid model: {model}")
        if self.path.endswith("/embeddings"):
            self.admit(Request(provider, model, "embed", body))
            rows = [
                {"index": i, "embedding": word_vector(text, 1024)} for i, text in enumerate(body["input"])
            ]
            return self.send_json({"data": rows})
        self.check_completions(provider, body)
        turns = [message["content"] for message in body["messages"]]
        request = Request(provider, model, kind_of(turns[0]), body, "\n".join(turns))
        fault = self.admit(request)
        reason = {"cut_off": "length", "refuse": "content_filter", "block": "content_filter"}.get(
            fault, "stop"
        )
        usage = {"prompt_tokens": len(request.text) // 4, "completion_tokens": 7}
        usage["total_tokens"] = usage["prompt_tokens"] + 7
        usage["prompt_tokens_details"] = {"cached_tokens": 64 if "prompt_cache_key" in body else 0}

        def event(key, text, final):
            choice = {"index": 0, key: {"role": "assistant", "content": text}}
            choice["finish_reason"] = reason if final else None
            return {"id": "1", "created": 1, "model": model, "choices": [choice]} | (
                {"usage": usage} if final else {}
            )

        def events():
            yield from (event("delta", piece, False) for piece in pieces)
            yield from (event("delta", "", True), "[DONE]")

        pieces = self.pieces(request, turns[-1], fault)
        if body.get("stream"):
            return self.send_events(events(), fault)
        return self.send_json(event("message", "".join(pieces), True))

    def check_completions(self, provider, body):
        roles = [message["role"] for message in body["messages"]]
        if provider == "mistral":
            require(set(body) <= MISTRAL_FIELDS, f"Extra inputs: {set(body) - MISTRAL_FIELDS}", 422)
        require("system" not in roles[1:], "Unexpected role 'system' after another role")
        require(roles[-1] == "user", "Expected last role User or Tool")
        require(
            all(isinstance(m["content"], str) and m["content"] for m in body["messages"]), "Empty content"
        )
        # Chat templates behind llama.cpp and Ollama are the strictest.
        require(roles[1::2] == ["user"] * len(roles[1::2]), "Conversation roles must alternate")
        if "response_format" in body:
            check_schema(body["response_format"]["json_schema"]["schema"], closed=True)
