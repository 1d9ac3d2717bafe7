"""A seat as the `Chat` that `llm_judge` consults, so that its calls are timed and counted like any other."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass

from moot.errors import ChatError
from moot.models.chat_endpoint import Completion
from moot.models.chat_json import material_text, read_reply, system_text
from moot.panel.calling import SeatCaller
from moot.panel.meter import Meter
from moot.panel.prompt import Prompt
from moot.types.envelope import without_envelope
from moot.types.protocols import Form


@dataclass(frozen=True)
class SeatChat:
    agent: SeatCaller
    meter: Meter
    loop: asyncio.AbstractEventLoop
    context: object = None

    def ask(self, instructions: str, material: Mapping[str, object], reply: type[Form]) -> Form:
        """Call this from another thread than the loop's."""
        seat = self.agent.seat
        material = {**material, "context": self.context} if self.context is not None else material
        charter = f"{seat.charter}\n\n{system_text(instructions, reply)}".strip()
        text = material_text(material)
        if seat.function:  # A function is sent one text, so the instructions go into it.
            text = f"{charter}\n\n{text}"
        prompt = Prompt(text, task=material["task"], context=material, charter=charter)
        answer = asyncio.run_coroutine_threadsafe(self.agent.ask(seat.id, prompt, self.meter), self.loop).result()
        if answer.error:
            raise ChatError(answer.error)
        output = without_envelope(answer.output)
        text = output if isinstance(output, str) else json.dumps(output)
        completion = Completion(text, seat.id, "truncated" if answer.status == "truncated" else "finished", None, None)
        return read_reply(completion, reply, f"seat {seat.id}")
