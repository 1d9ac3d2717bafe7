"""A scripted OpenAI-compatible server on 127.0.0.1.

    with StandIn(Reply(status=503), {"verdict": "pass"}) as server:
        ChatModel("main", base_url=server.url, fallback="spare").ask(...)
    assert [request.model for request in server.requests] == ["main", "spare"]

Each request takes the next step of the script, and the last step repeats. A step is a `Reply`, its content alone (text,
or a value to send as JSON), or a function from the `Request` to either.
"""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread


@dataclass
class Reply:
    content: object = ""  # With an error status, this is the error's message.
    finish_reason: str | None = "stop"
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0  # Cut short when the server closes.
    raw: str | bytes | None = None  # The whole body, in place of a completion.
    model: str | None = None  # By default, the one asked for.
    usage: tuple | dict | None = (11, 7)  # Input and output tokens, or the whole field.
    hang_up: bool = False
    tokens: list | None = None  # Pairs of text and log-probability, which then make up the content.
    calls: list | None = None  # Pairs of a tool's name and its arguments, as a dict or as text.

    def body(self, request):
        if self.raw is not None:
            return self.raw.encode() if isinstance(self.raw, str) else self.raw
        text = self.content if isinstance(self.content, str | None) else json.dumps(self.content)
        if self.tokens:
            text = "".join(token for token, _ in self.tokens)
        if self.status >= 300:
            return json.dumps({"error": {"message": text}}).encode()
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": self.finish_reason}
        if self.calls:
            choice["message"]["tool_calls"] = [_call(at, *call) for at, call in enumerate(self.calls)]
            choice["finish_reason"] = "tool_calls" if self.finish_reason == "stop" else self.finish_reason
        if self.tokens and request.body.get("logprobs"):
            listed = [{"token": token, "logprob": logprob, "top_logprobs": []} for token, logprob in self.tokens]
            choice["logprobs"] = {"content": listed}
        body = {"id": "1", "object": "chat.completion", "created": 1, "choices": [choice]}
        body["model"] = self.model or request.model
        if isinstance(self.usage, dict):
            body["usage"] = self.usage
        elif self.usage:
            read, written = self.usage
            body["usage"] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        return json.dumps(body).encode()


def _call(at, name, arguments):
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": f"call_{at}", "type": "function", "function": {"name": name, "arguments": written}}


@dataclass
class Request:
    path: str
    headers: dict  # Names are in lower case.
    body: dict

    @property
    def model(self):
        return self.body.get("model")

    @property
    def system(self):
        return self._text("system")

    @property
    def user(self):
        return self._text("user")

    @property
    def material(self):
        """What was given to `ChatModel.ask`."""
        return json.loads(self.user)

    def _text(self, role):
        return "\n".join(message["content"] for message in self.body["messages"] if message["role"] == role)


class StandIn(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, first, *later):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.closing = Event()
        self._script = [first, *later]
        self._turn = Lock()
        self._script_errors = []

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        if self._script_errors:
            raise self._script_errors[0]

    def reply_to(self, request):
        with self._turn:
            step = self._script[min(len(self.requests), len(self._script) - 1)]
            self.requests.append(request)
        try:
            reply = step(request) if callable(step) else step
        except Exception as error:  # A broken script must fail its test, and not pass for a server's fault.
            self._script_errors.append(error)
            raise
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, json.loads(self.rfile.read(int(headers["content-length"]))))
        reply = self.server.reply_to(request)
        if self.server.closing.wait(reply.delay) or reply.hang_up:
            return
        body = reply.body(request)
        try:
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(body),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # The client stopped waiting.

    def log_message(self, *_):
        pass
