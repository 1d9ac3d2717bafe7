"""For the manual's API page: put each docstring's example in a code block, as Markdown takes `>>>` for a quotation."""

import griffe


class FenceExamples(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring and "\n>>> " in obj.docstring.value:
            text, prompt, example = obj.docstring.value.partition("\n>>> ")
            obj.docstring.value = f"{text}\n```pycon{prompt}{example}\n```"
