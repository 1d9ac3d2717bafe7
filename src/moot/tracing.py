"""OpenTelemetry spans, under the GenAI conventions. Nothing is imported or made unless an SDK has been set up."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from moot.version import __version__

CAPTURE_CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_CAPTURING = ("true", "span_only", "span_and_event")


class Span:
    """An OpenTelemetry span, or with none a stand-in that does nothing."""

    def __init__(self, real: Any = None) -> None:
        self._real = real

    def __bool__(self) -> bool:
        return self._real is not None

    def note(self, attributes: Mapping[str, Any]) -> None:
        """Set the attributes that are not None."""
        if self._real:
            self._real.set_attributes({name: value for name, value in attributes.items() if value is not None})

    def note_text(self, attribute: str, role: str, text: object) -> None:
        """Record a message, but only where the user has asked for content."""
        if self._real and os.environ.get(CAPTURE_CONTENT, "").lower() in _CAPTURING:
            content = text if isinstance(text, str) else json.dumps(text, default=str)
            self.note({attribute: json.dumps([{"role": role, "parts": [{"type": "text", "content": content}]}])})

    def fail(self, kind: str) -> None:
        """An error's message may quote content, so only its kind is kept."""
        if self._real:
            self.note({"error.type": kind})
            self._real.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR)


@contextmanager
def span(name: str, attributes: Mapping[str, Any], *, is_client: bool = False) -> Iterator[Span]:
    # Whoever has set up an SDK has imported the API.
    if "opentelemetry.trace" not in sys.modules:
        yield Span()
        return
    from opentelemetry import trace  # This waits, if another thread is still importing it.

    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider | trace.NoOpTracerProvider):
        yield Span()
        return
    kind = trace.SpanKind.CLIENT if is_client else trace.SpanKind.INTERNAL
    tracer = trace.get_tracer("moot", __version__)
    with tracer.start_as_current_span(name, kind=kind, record_exception=False, set_status_on_exception=False) as real:
        (started := Span(real)).note(attributes)
        try:
            yield started
        except BaseException as error:
            started.fail(type(error).__name__)
            raise
