"""`/openapi.json` and `/docs`."""

from playwright.sync_api import expect

from moot.server.requests import REQUESTS


def test_every_operation_has_examples_and_each_succeeds(on_sqlite):
    examples = [
        (path, example["value"])
        for path, methods in on_sqlite.call("/openapi.json", key=None)["paths"].items()
        if "post" in methods
        for example in methods["post"]["requestBody"]["content"]["application/json"].get("examples", {}).values()
    ]
    assert {path for path, _ in examples} >= {f"/v1/{name}" for name in REQUESTS}
    key = on_sqlite.keys.create()
    for path, body in examples:
        assert "receipt" in on_sqlite.call(path, body, key=key)


def test_the_docs_page_sends_an_example_with_nothing_from_elsewhere(on_sqlite, browser):
    page, elsewhere, faults = browser.new_page(), [], []

    def only_the_server(route):
        if route.request.url.startswith(f"{on_sqlite.url}/"):
            route.continue_()
        else:
            elsewhere.append(route.request.url)
            route.abort()

    page.route("**/*", only_the_server)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("response", lambda response: response.ok or faults.append(response.url))
    page.goto(f"{on_sqlite.url}/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(on_sqlite.key)
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("/v1/consensus", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"value": "450"', timeout=60_000)
    assert (elsewhere, faults) == ([], [])
