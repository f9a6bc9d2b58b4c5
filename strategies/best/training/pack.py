"""Writes the weights that train.py saved into a Strategy.sol."""

import argparse
import re
from pathlib import Path

import numpy as np
from network import Matrix, Network
from train import Agent

ONE = 4096
UNITS_PER_WORD = 16


def words(layer: Matrix) -> list[str]:
    cells = np.rint(layer * ONE) + 2**15
    if cells.min() < 0 or cells.max() >= 2**16:
        raise ValueError(f"a weight of size {np.abs(layer).max():.2f} does not fit in 16 bits")
    groups = [cells[:, first : first + UNITS_PER_WORD] for first in range(0, cells.shape[1], UNITS_PER_WORD)]
    return ["0x" + "".join(f"{int(cell):04x}" for cell in row[::-1]) for group in groups for row in group]


def widths(net: Network) -> list[int]:
    return [len(net.layers[0]) - 1] + [layer.shape[1] for layer in net.layers]


def with_weights(source: str, agent: Agent) -> str:
    filter_words = [word for layer in agent.filter.layers for word in words(layer)]
    policy_words = [word for layer in agent.policy.layers for word in words(layer)]
    constants = {
        "FILTER": "0x" + bytes(widths(agent.filter)[::-1]).hex("_"),
        "POLICY": "0x" + bytes(widths(agent.policy)[::-1]).hex("_"),
        "WIDEST": max(widths(agent.filter) + widths(agent.policy)) + 1,
        "POLICY_START": len(filter_words),
        "WORDS": len(filter_words) + len(policy_words),
    }
    for name, value in constants.items():
        source = re.sub(rf"constant {name} = \w+;", f"constant {name} = {value};", source)
    return re.sub(r"^0x\w+(,\n0x\w+)*$", ",\n".join(filter_words + policy_words), source, flags=re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("strategy", type=Path)
    arguments = parser.parse_args()
    arguments.strategy.write_text(with_weights(arguments.strategy.read_text(), Agent.load(arguments.weights)))


if __name__ == "__main__":
    main()
