"""The challenge's market in floating point, for many pools at once, from one trade of ours to the next.

Prices are logarithms in basis points, measured from our own spot. The market looks the same in a mirror, so a state is
mirrored whenever that lets the code treat one direction only.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Record = Any
Records = NDArray[np.void]

BPS = 1e-4
RIVAL_FEE = 30.045
MOST_FEE = 1053.0
DEPTH = 10_000.0
SIZE_SIGMA = 1.2
# Larger orders are too rare to learn from, and their noise would drown the rest.
MOST_SIZE = 800.0
ARBITRAGE, SPLIT, WHOLE = range(3)

# An event begins a step if its phase is 0. Otherwise it is an order, in those markets whose rate is above its rank.
EVENT = np.dtype([(name, np.float32) for name in ("phase", "draw", "rank")])

# `phase` is the part of the step that has passed, if its orders arrive at uniform times.
TRUTH = ("fair", "rival", "phase", "rate", "volatility", "size", "direction")
BELIEF = (
    *("fair_mean", "fair_variance", "fair_skew"),
    *("rival_mean", "rival_variance", "rival_skew"),
    *("covariance", "phase_mean"),
)
TRADE = ("bid", "ask", "move")
# Running totals. `windfall` is the edge that orders would bring to any pool, by their size alone.
TOTALS = ("edge", "windfall", "elapsed")
SHOCKS = 8
MEAN_ROOT_SIZE = math.exp(-(SIZE_SIGMA**2) / 8)
STATE = np.dtype(
    [(name, np.float64) for name in TRUTH + BELIEF + TRADE + TOTALS]
    + [(name, np.int64) for name in ("cursor", "steps", "kind")]
)


def draw_events(random: np.random.Generator, steps: int) -> Records:
    """Price moves in standard deviations, and signed order sizes as multiples of their mean, in order of time."""
    times = np.sort(np.concatenate([np.arange(steps), random.uniform(0, steps, steps)]))
    events = np.zeros(len(times), EVENT)
    events["phase"] = times % 1
    normal = random.standard_normal(len(times), np.float32)
    size = np.exp(SIZE_SIGMA * normal - SIZE_SIGMA**2 / 2) * random.choice(np.array([-1, 1], np.int8), len(times))
    events["draw"] = np.where(events["phase"] == 0, normal, size)
    events["rank"] = random.random(len(times), np.float32)
    return events


def spread_cursors(events: Records, count: int) -> NDArray[np.intp]:
    """Evenly spaced places in the events, each just after the beginning of a step."""
    beginnings = np.flatnonzero(events["phase"] == 0)
    return beginnings[:: len(beginnings) // count][:count] + 1


def draw_markets(random: np.random.Generator, count: int) -> Records:
    states = np.zeros(count, STATE)
    states["direction"] = 1
    draw_conditions(random, states)
    return states


def draw_conditions(random: np.random.Generator, states: Records) -> None:
    states["rate"] = random.uniform(0.6, 1.0, len(states))
    states["volatility"] = random.uniform(8.82, 10.08, len(states))
    # A pool's depth in Y follows the root of the price, which to the pool is a change in the size of orders.
    states["size"] = 20 * np.exp(random.normal(0, 0.045, len(states)))


@njit(cache=True, inline="always")
def clamp(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


@njit(cache=True, inline="always")
def mirror(s: Record) -> None:
    s.direction = -s.direction
    s.fair = -s.fair
    s.rival = -s.rival
    s.fair_mean = -s.fair_mean
    s.fair_skew = -s.fair_skew
    s.rival_mean = -s.rival_mean
    s.rival_skew = -s.rival_skew
    s.bid, s.ask = s.ask, s.bid


@njit(cache=True, fastmath=True, inline="always")
def sell(s: Record, net: float, kind: int) -> None:
    """Our pool sells X for `net`, after fees and as a part of its reserve of Y."""
    reserve = math.exp(-s.fair * BPS / 2)
    s.edge += DEPTH * (reserve * net * math.exp(s.ask * BPS) - net / (1 + net) / reserve)
    s.move = 2 * math.log(1 + net) / BPS
    s.kind = kind


@njit(cache=True, fastmath=True, inline="always")
def begin_step(s: Record, draw: float) -> bool:
    s.steps += 1
    s.fair += s.direction * s.volatility * draw
    s.rival = clamp(s.rival, s.fair - RIVAL_FEE, s.fair + RIVAL_FEE)
    if s.fair < -s.bid:
        mirror(s)
    if s.fair <= s.ask:
        return False
    sell(s, math.exp((s.fair - s.ask) * BPS / 2) - 1, ARBITRAGE)
    return True


@njit(cache=True, fastmath=True, inline="always")
def route_order(s: Record, draw: float) -> bool:
    if s.direction * draw < 0:
        mirror(s)
    size = min(abs(draw) * s.size, MOST_SIZE)
    s.windfall += size * size / (4 * DEPTH)
    order = size / DEPTH * math.exp(s.fair * BPS / 2)
    rival_reserve = math.exp(s.rival * BPS / 2)
    kept = math.exp(-s.ask * BPS)
    rival_kept = math.exp(-RIVAL_FEE * BPS)
    ratio = math.sqrt(kept / rival_kept)
    ours = clamp((ratio * (rival_reserve + rival_kept * order) - 1) / (kept + ratio * rival_kept), 0.0, order)
    if ours < order:
        s.rival = 2 * math.log(rival_reserve + rival_kept * (order - ours)) / BPS
    if ours <= 0:
        return False
    sell(s, ours * kept, SPLIT if ours < order else WHOLE)
    return True


@njit(cache=True, fastmath=True)
def run_to_next_trade(states: Records, events: Records) -> NDArray[np.float32]:
    """Leaves each state mirrored so that the trade bought X from us, and measured from the spot before the trade.

    Returns sums over the events on the way. Each has a mean of zero, so they can be used to take noise out of a result.
    """
    shocks = np.zeros((len(states), SHOCKS), np.float32)
    for index in range(len(states)):
        s: Record = states[index]
        shock = shocks[index]
        began = s.phase
        direction = s.direction
        s.steps = 0
        traded = False
        while not traded:
            event: Record = events[s.cursor % len(events)]
            s.cursor += 1
            s.phase = event.phase
            if event.phase == 0:
                traded = begin_step(s, event.draw)
                shock[0] += direction * event.draw
                shock[1] += event.draw**2 - 1
            elif event.rank < s.rate:
                traded = route_order(s, event.draw)
                size = abs(event.draw)
                first = 2 if direction * event.draw > 0 else 5
                shock[first] += 1
                shock[first + 1] += math.sqrt(size)
                shock[first + 2] += size
        elapsed = s.steps + s.phase - began
        s.elapsed += elapsed
        for first in (2, 5):
            shock[first] -= elapsed * s.rate / 2
            shock[first + 1] -= elapsed * s.rate / 2 * MEAN_ROOT_SIZE
            shock[first + 2] -= elapsed * s.rate / 2
    return shocks
