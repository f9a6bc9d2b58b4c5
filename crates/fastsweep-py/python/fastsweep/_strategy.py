"""A strategy's source, and its constants."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from os import PathLike, fspath

from . import _native

WAD = 10**18
BPS = 10**14

Path = str | PathLike[str]
#: A whole number, a truth value, or a Solidity constant expression such as "30 * BPS".
Value = int | bool | float | str


def spell(value: Value) -> str:
    """The value in Solidity. A float stands for the digits that it prints as, so `0.1e18` is exact."""
    if isinstance(value, float):
        return format(Decimal(str(value)), "f")
    return value if isinstance(value, str) else str(value).lower()


def spell_all(constants: Mapping[str, Value]) -> list[tuple[str, str]]:
    return [(name, spell(value)) for name, value in constants.items()]


@dataclass(frozen=True)
class Strategy:
    """The text of a `Strategy.sol`. Messages call it by `path`."""

    text: str = field(repr=False)
    path: str = "Strategy.sol"

    @classmethod
    def load(cls, path: Path) -> "Strategy":
        return cls(_native.load(path), fspath(path))

    def constants(self) -> dict[str, int | bool]:
        """Each number that can be set: the constants, then those inside functions, such as `afterSwap_3`."""
        values = json.loads(_native.constants(as_file(self)))
        return {name: int(value) if isinstance(value, str) else value for name, value in values.items()}

    def with_constants(self, constants: Mapping[str, Value] | None = None, /, **named: Value) -> "Strategy":
        """The same text with these values in place of those written."""
        return Strategy(_native.with_constants(as_file(self), spell_all({**(constants or {}), **named})), self.path)


def as_file(strategy: Strategy | Path) -> tuple[str, str]:
    loaded = strategy if isinstance(strategy, Strategy) else Strategy.load(strategy)
    return loaded.path, loaded.text
