"""The proxy in front of a real model, through a whole tool-calling loop. The task is invented."""

import json
import subprocess
import sys

import openai
import pytest
from langchain_openai import ChatOpenAI

# The small model's chat template has no place for tools, so the app describes its one tool in words too.
SYSTEM = (
    "You can call the function weather(city). To call it, reply with exactly "
    '<tool_call>{"name": "weather", "arguments": {"city": "CITY"}}</tool_call>. Then answer briefly.'
)
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {"type": "function", "function": {"name": "weather", "description": "Degrees in a city.", "parameters": CITY}}
MESSAGES = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": "Call weather for Oslo."}]


@pytest.fixture(scope="module")
def proxy(model_server, tmp_path_factory):
    """Its address and a key. Seats on one model are one voice, so their votes escalate to the fallback."""
    folder = tmp_path_factory.mktemp("panels")
    seat = f'model = "{model_server.model}"\nbase_url = "{model_server.url}"\nsettings = {{ max_tokens = 48 }}\n'
    (folder / "small.toml").write_text(
        f'timeout = 600\n[[seat]]\nid = "ann"\n{seat}[[seat]]\nid = "bo"\n{seat}[fallback]\n{seat}'
    )
    moot, database = [sys.executable, "-m", "moot"], ["--database", f"sqlite:///{folder}/moot.db"]
    key = subprocess.check_output([*moot, "keys", "create", *database], text=True).strip()
    command = [*moot, "serve", "--port", "0", "--deadline", "900", "--panels", str(folder), *database]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield {"base_url": server.stdout.readline().split()[-1] + "/v1", "api_key": key}
        server.terminate()


def test_openais_client_calls_a_tool_and_langchain_streams_the_answer(proxy):
    done = openai.OpenAI(**proxy).chat.completions.create(model="small", messages=MESSAGES, tools=[WEATHER])
    message = done.choices[0].message
    print(message, done.usage, done.moot["decision"], done.moot["reasons"], done.moot["answered_by"])
    [call] = message.tool_calls
    assert (call.function.name, json.loads(call.function.arguments)) == ("weather", {"city": "Oslo"})
    assert done.usage.completion_tokens > 0

    result = {"role": "tool", "tool_call_id": call.id, "content": "It is 12 degrees in Oslo."}
    model = ChatOpenAI(model="small", streaming=True, **proxy).bind_tools([WEATHER], tool_choice="none")
    final = model.invoke([*MESSAGES, {"content": "", **message.model_dump(exclude_none=True)}, result])
    print(final.content)
    assert final.content and not final.tool_calls
