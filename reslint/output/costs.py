"""Costs as people read them."""


def money(cost: float) -> str:
    """Prices are the user's, so their currency is not known."""
    return f"{cost:,.2f}"
