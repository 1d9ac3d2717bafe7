"""What a model's maker charges, in US dollars, from the table that genai-prices ships. It calls no one."""

from collections.abc import Callable

Pricing = Callable[[int, int], float]
"""From the tokens sent and received, to their cost."""


def list_price(model: str, base_url: str | None) -> Pricing | None:
    """None where it is unknown: a model on a server of the user's own costs what that server does."""
    from genai_prices import Usage, calc_price

    provider, _, name = model.partition(":")

    def price(sent: int, received: int) -> float:
        usage = Usage(input_tokens=sent, output_tokens=received)
        if base_url:
            return float(calc_price(usage, model, provider_api_url=base_url).total_price)
        return float(
            calc_price(usage, name, provider_id=provider.removesuffix("-chat").removesuffix("-responses")).total_price
        )

    try:
        price(1, 1)
    except LookupError:
        return None
    return price
