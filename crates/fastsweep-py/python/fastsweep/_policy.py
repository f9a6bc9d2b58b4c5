"""A strategy written in Python, to check a contract against."""

from typing import NamedTuple, Protocol

from ._native import UsageError

Fees = tuple[float, float]


class Trade(NamedTuple):
    """The contract's `TradeInfo`. Amounts are in WAD."""

    is_buy: bool
    amount_x: int
    amount_y: int
    timestamp: int
    reserve_x: int
    reserve_y: int


class Policy(Protocol):
    """Both methods return the bid and the ask in WAD, or `None` where the contract reverts."""

    def after_initialize(self, x: int, y: int, /) -> Fees | None: ...

    def after_swap(self, trade: Trade, /) -> Fees | None: ...


def _in_wad(fees: Fees | None) -> list[int] | None:
    if fees is None:
        return None
    if len(fees) != 2 or not all(fee == 0 or 1 <= fee < 2**128 for fee in fees):
        raise UsageError(f"error: the policy returned {fees!r}, not a bid and an ask in WAD (30 bps is 3e15)")
    return [int(round(fee)) for fee in fees]


class Adapter:
    """A policy as the native module calls it."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def after_initialize(self, x: int, y: int) -> list[int] | None:
        return _in_wad(self._policy.after_initialize(x, y))

    def after_swap(self, is_buy: bool, *amounts: int) -> list[int] | None:
        return _in_wad(self._policy.after_swap(Trade(is_buy, *amounts)))
