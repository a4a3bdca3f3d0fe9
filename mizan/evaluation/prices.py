"""What a call costs: by the workspace's own prices, else by the list that comes with `genai-prices`."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any, NamedTuple

from mizan.context import Context
from mizan.errors import ConfigError, MizanError
from mizan.evaluation.tokens import estimate_tokens
from mizan.extras import has_extra, install_command
from mizan.judges.base import UNNAMED_MODEL, Route
from mizan.kinds.requests import Media, Request
from mizan.messages import either, option
from mizan.project import FILE_NAME, read_settings, settings_folder
from mizan.results.model_names import is_same_model

_MOST_TOKENS = 2**53

Rate = tuple[tuple[int, float], ...]
"""US dollars for a million tokens, by the length of prompt above which each holds, the longest first."""


class Price(NamedTuple):
    input: Rate
    output: Rate
    sound: Rate = ()
    """For input, where it costs more than text."""
    each_call: float = 0.0

    @classmethod
    def flat(cls, input: float, output: float) -> Price:
        return cls(((-1, input),), ((-1, output),))

    def of(self, request: Request, input: int, output: int) -> float:
        """Judges don't say how much of the input was sound, so all that isn't text is taken to be."""
        is_heard = self.sound and any(isinstance(p, Media) and p.modality == "audio" for p in request.parts)
        sound = max(0, input - estimate_tokens(request).text) if is_heard else 0
        counts = ((self.input, input - sound), (self.sound, sound), (self.output, output))
        spent = (n * next(price for start, price in rate if input > start) for rate, n in counts if n)
        return sum(spent) / 1e6 + self.each_call


FREE = Price.flat(0, 0)


class Prices:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.find = cache(self._find)

    def cost(
        self, route: Route, request: Request, tokens: Mapping[str, int], served: str | None = None
    ) -> float | None:
        """None where the price or the tokens are not known."""
        if (price := self.find(route, served)) == FREE:
            return 0.0
        return price.of(request, *counts) if price and (counts := billed_tokens(tokens)) else None

    def obstacle(self, route: Route, served: str | None = None) -> MizanError:
        """Why a route has no price."""
        if route.billing == "uncounted":
            return ConfigError(
                f"the {route.judge} judge reports no tokens by {route.service}", code="no-price"
            )
        model = served or route.model
        cause = f"no price is known for `{model}` ({route.place})"
        remedy = f"give one under `[prices]` in {FILE_NAME}"
        if model == UNNAMED_MODEL:
            remedy = "name the model with " + option("model") + f", and price it in {FILE_NAME}"
        elif _may_be_listed(route) and not has_extra("prices"):
            remedy = either(remedy, "add the `prices` extra with: " + install_command("prices"))
            return ConfigError(cause, remedy, code="missing-extra")
        return ConfigError(cause, remedy, code="no-price")

    @cached_property
    def _own(self) -> Mapping[str, tuple[float, float]]:
        workspace = self._context.open(None)
        return read_settings(workspace, settings_folder(workspace, self._context.root)).prices

    def _find(self, route: Route, served: str | None) -> Price | None:
        """A listed price is never that of another model than answered. The user's may be for an alias."""
        if route.billing == "free":
            return FREE
        asked, model = route.model, served or route.model
        names = (model, asked) if is_same_model(asked, model) else (model,)
        price = self._own_price(*names)
        if not price and _may_be_listed(route) and has_extra("prices"):
            price = next(filter(None, (_listed_price(route.endpoint, each) for each in names)), None)
        price = price or self._own_price(asked)
        return price if route.billing == "tokens" or price == FREE else None

    def _own_price(self, *models: str) -> Price | None:
        exact = [each for each in models if each in self._own]
        alike = [each for each in self._own if is_same_model(each, models[0])]
        return Price.flat(*self._own[(exact or alike)[0]]) if exact or len(alike) == 1 else None


def billed_tokens(tokens: Mapping[str, int]) -> tuple[int, int] | None:
    """Of input and of output, which thinking is part of. Some servers show thinking only in the total."""
    input = tokens.get("input", 0)
    output = max(tokens.get("output", 0) + tokens.get("thinking", 0), tokens.get("total", 0) - input)
    has_output = bool(tokens.keys() & {"output", "total"})
    return (input, output) if input and has_output and input + output < _MOST_TOKENS else None


def _may_be_listed(route: Route) -> bool:
    """The list goes by a vendor's address, never by a model's name alone, which any server can use."""
    return route.billing == "tokens" and route.endpoint.startswith("https://")


def _listed_price(endpoint: str, model: str) -> Price | None:
    from genai_prices.data import providers
    from genai_prices.data_snapshot import DataSnapshot

    # Not the library's current snapshot, which a host program may have fetched.
    bundled = DataSnapshot(providers=providers, from_auto_update=False)
    try:
        _, found = bundled.find_provider_model(model.rpartition("models/")[2], None, None, endpoint)
    except LookupError:
        return None
    listed: Any = found.get_prices(datetime.now(UTC))
    if listed.input_mtok is None or listed.output_mtok is None:
        return None
    rates = map(_rate, (listed.input_mtok, listed.output_mtok, listed.input_audio_mtok))
    return Price(next(rates), next(rates), next(rates), float(listed.requests_kcount or 0) / 1000)


def _rate(listed: Any) -> Rate:
    """Plain numbers, since the library's own sum would add a third of a millisecond to each call."""
    if listed is None:
        return ()
    tiers = [(each.start, float(each.price)) for each in getattr(listed, "tiers", ())]
    return (*reversed(tiers), (-1, float(getattr(listed, "base", listed))))
