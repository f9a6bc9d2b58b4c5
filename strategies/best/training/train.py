"""Trains the filter and the policy of Strategy.sol, and saves their weights for pack.py.

In each round, every market is run to its next trade twice on the same events, with the fees nudged one way and then
the other. A critic values the two outcomes, and their difference is the policy's gradient. The critic learns by
temporal differences, and the filter by regression on the truth.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import belief
import market
import numpy as np
from market import Records
from network import Matrix, Network
from numpy.typing import NDArray

MARKETS = 2048
ROUNDS_PER_DRAW = 2000
MOST_CATCH_UPS = 4
# The critic counts in hundredths of Y. In those, this is about the curvature of the value in a fee.
VALUE_PER_Y = 100
CURVATURE = 0.002
# Only differences of value matter, so the critic's mean is pulled to zero.
ANCHOR = 0.01
TYPICAL_INCOME = 2.0
WARM_UP_ROUNDS = 200
POLICY_PACE = 0.5
INCOME_PACE = 2


def dot(left: Matrix, right: Matrix) -> Matrix:
    products: Matrix = np.einsum("ij,ij->i", left, right)
    return products


@dataclass
class Agent:
    filter: Network
    policy: Network
    # Its value is linear in the market's conditions, with an output per coefficient. Otherwise the value's level,
    # which nothing pins, would drift to any function of them and use up the net.
    critic: Network
    # The mean edge per step, as a linear function of the market's conditions.
    income: Network
    # How much each of the market's shocks changes the outcome from a given state.
    exposure: Network

    @classmethod
    def untrained(cls, random: np.random.Generator) -> "Agent":
        return cls(
            filter=Network.untrained(random, [belief.FILTER_INPUTS, 48, 32, belief.FILTER_OUTPUTS]),
            policy=Network.untrained(random, [belief.POLICY_INPUTS, 32, 32, 2]),
            critic=Network.untrained(random, [belief.CRITIC_INPUTS, 64, 48, 1 + belief.CONDITIONS]),
            income=Network.untrained(random, [belief.CONDITIONS, 1]),
            exposure=Network.untrained(random, [belief.CRITIC_INPUTS, 32, market.SHOCKS]),
        )

    @classmethod
    def load(cls, path: Path) -> "Agent":
        layers: dict[str, list[Matrix]] = {}
        for key, layer in np.load(path).items():
            layers.setdefault(key.split("_")[0], []).append(layer)
        return cls(**{name: Network(net) for name, net in layers.items()})

    def save(self, path: Path) -> None:
        nets = vars(self).items()
        np.savez(path, **{f"{name}_{depth}": layer for name, net in nets for depth, layer in enumerate(net.layers)})

    def quote(self, states: Records, *, will_learn: bool = False) -> Matrix:
        return belief.wanted_fees(states, self.policy(belief.policy_inputs(states), will_learn=will_learn))

    def trade(self, states: Records, fees: Matrix, events: Records, *, will_learn: bool = False) -> "Outcome":
        """Runs the states, in place, to just after their next trade."""
        direction = states["direction"].copy()
        states["bid"], states["ask"] = fees.T
        shocks = market.run_to_next_trade(states, events)
        at_ask = states["direction"] == direction
        errors = belief.update_belief(states, self.filter(belief.filter_inputs(states), will_learn=will_learn))
        return Outcome(np.column_stack([~at_ask, at_ask]), shocks, errors)

    def worth(self, states: Records, income: Matrix) -> Matrix:
        """The edge so far and all that is to come, less what any state would earn in that time."""
        so_far = VALUE_PER_Y * (states["edge"] - states["windfall"]) - income * states["elapsed"]
        total: Matrix = so_far + dot(self.critic(belief.critic_inputs(states)), belief.conditions(states))
        return total


class Outcome(NamedTuple):
    # Whether the trade was at the bid, and whether at the ask.
    sides: NDArray[np.bool_]
    shocks: Matrix
    filter_errors: Matrix


def catch_up(agent: Agent, twins: Records, events: Records) -> NDArray[np.intp]:
    """If a nudge made one twin trade sooner, runs it on to the other's event, so that both have had the same luck.

    Returns the places of the twins that it ran.
    """
    cursors = twins["cursor"].copy()
    for _ in range(MOST_CATCH_UPS):
        behind = np.flatnonzero(twins["cursor"] < np.roll(twins["cursor"], MARKETS))
        states = twins.take(behind)
        agent.trade(states, np.clip(agent.quote(states), 0, market.MOST_FEE), events)
        twins.put(behind, states)
    return np.flatnonzero(twins["cursor"] != cursors)


def train_round(agent: Agent, states: Records, events: Records, nudges: Matrix, rate: float) -> Records:
    for total in market.TOTALS:
        states[total] = 0
    wanted = agent.quote(states, will_learn=True)
    fees = np.clip(wanted, 0, market.MOST_FEE)
    income = TYPICAL_INCOME + np.tile(agent.income(belief.conditions(states)[:, 1:], will_learn=True)[:, 0], 2)

    twins = states.take(np.arange(2 * MARKETS), mode="wrap")
    outcome = agent.trade(twins, np.vstack([fees + nudges, fees - nudges]), events, will_learn=True)
    after = twins.take(np.arange(MARKETS))
    worth = agent.worth(twins, income)
    targets = worth[:MARKETS].copy()

    moved = catch_up(agent, twins, events)
    worth[moved] = agent.worth(twins.take(moved), income[moved])
    up, down = worth.reshape(2, MARKETS, 1)
    # A side that traded in neither twin had no part in the difference.
    slopes = (up - down) / (2 * nudges) * (outcome.sides[:MARKETS] | outcome.sides[MARKETS:])
    # Past a limit the fee stays put. A spring holds the output near, and it counts for less the further out it is.
    excess = wanted - fees
    agent.policy.learn((slopes - CURVATURE * excess) / (1 + np.abs(excess) / 2), rate * POLICY_PACE)
    agent.filter.learn(outcome.filter_errors[:MARKETS], rate)
    teach_critic(agent, states, targets, outcome.shocks[:MARKETS], rate)
    return after


def teach_critic(agent: Agent, states: Records, targets: Matrix, shocks: Matrix, rate: float) -> None:
    inputs = belief.critic_inputs(states)
    conditions = belief.conditions(states)
    coefficients = agent.critic(inputs, will_learn=True)
    luck = dot(agent.exposure(inputs, will_learn=True), shocks)
    noise = 1 + np.abs(states["fair"]) / 100 + ((states["rival"] - states["fair"]) / 100) ** 2
    surprise = ((targets - luck - dot(coefficients, conditions)) / noise)[:, None]
    pulls = surprise * conditions
    agent.critic.learn(pulls - (pulls + ANCHOR * coefficients).mean(axis=0), rate)
    agent.income.learn(surprise, rate * INCOME_PACE)
    agent.exposure.learn(surprise * shocks, rate)


def train(agent: Agent, random: np.random.Generator, rounds: int, top_rate: float, nudge: float) -> None:
    states = market.draw_markets(random, MARKETS)
    for done in range(rounds):
        if done % ROUNDS_PER_DRAW == 0:
            # A round takes a little under one step.
            events = market.draw_events(random, MARKETS * ROUNDS_PER_DRAW)
            states["cursor"] = market.spread_cursors(events, MARKETS)
            states["phase"] = 0
        rate = top_rate * min((done + 1) / WARM_UP_ROUNDS, 1 - done / rounds)
        nudges = random.choice(np.array([-nudge, nudge], np.float32), (MARKETS, 2))
        states = train_round(agent, states, events, nudges, rate)
        market.draw_conditions(random, states[done % MARKETS :][:1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the .npz file to write")
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--rounds", type=int, default=10_000)
    parser.add_argument("--rate", type=float, default=0.003, help="the learning rate, which falls to zero")
    parser.add_argument("--nudge", type=float, default=1.0, help="in basis points")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    agent = Agent.load(arguments.start) if arguments.start else Agent.untrained(random)
    train(agent, random, arguments.rounds, arguments.rate, arguments.nudge)
    agent.save(arguments.out)


if __name__ == "__main__":
    main()
