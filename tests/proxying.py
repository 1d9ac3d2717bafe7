"""Invented chat models for the panels behind a proxy. A model's name says how it behaves."""

import json

from stand_in import Reply

WEATHER = {
    "type": "function",
    "function": {
        "name": "weather",
        "description": "The temperature in a city.",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    },
}
WORDINGS = {"alder": "It is {}.", "birch": "{}", "cedar": "The answer is **{}**.", "oak": "Surely {}."}


def respond(request):
    """`alder-9` is wrong by 9, and calls for another city. The others do as they are named."""
    name, _, offset = request.model.partition("-")
    last, wanted = request.body["messages"][-1], request.body.get("response_format")
    if name in ("slow", "stuck", "down"):
        return Reply("391", delay={"slow": 2.5, "stuck": 600}.get(name, 0), status=401 if name == "down" else 200)
    if name == "shy":
        return 'I will not run this without approval:\n```json\n{"name": "weather", "arguments": {"city": "Oslo"}}\n```'
    if name == "cut":
        return Reply("Final answer: 392\nIt drops the", finish_reason="length")
    if name == "prim":
        return Reply(None, finish_reason="content_filter")
    if last["role"] == "tool":
        return WORDINGS[name].format(f"{int(last['content']) + int(offset or 0)} degrees")
    if request.body.get("tools") and request.body.get("tool_choice") != "none":
        return Reply("Let me check.", calls=[(request.body["tools"][0]["function"]["name"], {"city": f"Oslo{offset}"})])
    answer = 391 + int(offset or 0)
    return json.dumps({"product": answer}) if wanted else WORDINGS[name].format(answer)


def panel_file(url, *models, top="", tables=""):
    seats = "".join(
        f'[[seat]]\nid = "{model}"\nmodel = "{model}"\nbase_url = "{url}"\nprice = {{ input = 1e6, output = 0 }}\n'
        for model in models
    )
    return f"{top}\n{seats}\n{tables}"
