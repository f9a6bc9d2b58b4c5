"""A strategy's source, and its constants."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from . import _native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

WAD = 10**18
BPS = 10**14

Path = str | PathLike[str]
#: A whole number, a truth value, or a Solidity constant expression such as "30 * BPS".
Value = int | bool | float | str
#: The keys of `[tables.NAME]` in a study, such as `type`, `order` and `shape`.
Layout = Mapping[str, Value | Iterable[Value]]


def spell(value: Value) -> str:
    """The value in Solidity. A float stands for the digits that it prints as, so `0.1e18` is exact."""
    if isinstance(value, float):
        return format(Decimal(str(value)), "f")
    return value if isinstance(value, str) else str(value).lower()


def spell_all(constants: Mapping[str, Value]) -> list[tuple[str, str]]:
    return [(name, spell(value)) for name, value in constants.items()]


def toml_value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(toml_entries(value)) + " }"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(spell(value), ensure_ascii=False)


def toml_entries(table: Mapping[str, Any]) -> list[str]:
    return [f"{toml_value(key)} = {toml_value(value)}" for key, value in table.items()]


@dataclass(frozen=True)
class Strategy:
    """The text of a `Strategy.sol`. Messages call it by `path`."""

    text: str = field(repr=False)
    path: str = "Strategy.sol"

    @classmethod
    def load(cls, path: Path) -> Strategy:
        return cls(_native.load(path), fspath(path))

    def constants(self) -> dict[str, int | bool]:
        """Each number that can be set: the constants, then those inside functions, such as `afterSwap_3`."""
        values = json.loads(_native.constants(as_file(self)))
        return {name: int(value) if isinstance(value, str) else value for name, value in values.items()}

    def with_constants(self, constants: Mapping[str, Value] | None = None, /, **named: Value) -> Strategy:
        """The same text with these values in place of those written."""
        return Strategy(_native.with_constants(as_file(self), spell_all({**(constants or {}), **named})), self.path)

    def table(self, name: str, layout: Layout | None = None) -> NDArray[Any]:
        """The cells of an array literal, or of a packed table with this layout.

        The array has `int64`, or Python's integers if a cell is too large for that.
        """
        import numpy as np

        shape, digits = _native.table(as_file(self), name, "\n".join(toml_entries(layout or {})))
        cells = [int(cell) for cell in digits]
        fits = all(-(2**63) <= cell < 2**63 for cell in cells)
        return np.array(cells, dtype=np.int64 if fits else object).reshape(shape)

    def with_table(self, name: str, cells: ArrayLike, layout: Layout | None = None) -> Strategy:
        """The same text with these cells in the table. They must have its shape, be whole, and fit its type."""
        import numpy as np

        given = np.asarray(cells, dtype=object)
        shape = self.table(name, layout).shape
        if given.shape != shape:
            raise _native.usage_error(f"`{name}` has the shape {shape}, and the array has {given.shape}")
        texts = [spell(cell) for cell in given.flat]
        text = _native.with_table(as_file(self), name, "\n".join(toml_entries(layout or {})), texts)
        return Strategy(text, self.path)


def as_file(strategy: Strategy | Path) -> tuple[str, str]:
    loaded = strategy if isinstance(strategy, Strategy) else Strategy.load(strategy)
    return loaded.path, loaded.text
