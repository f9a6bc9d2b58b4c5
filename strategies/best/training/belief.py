"""What the three nets read, and what the filter's outputs mean. Strategy.sol does the same for filter and policy."""

import math

import numpy as np
from market import ARBITRAGE, RIVAL_FEE, SPLIT, Record, Records, clamp, mirror
from network import Matrix
from numba import njit

FILTER_INPUTS = 22
FILTER_OUTPUTS = 8
POLICY_INPUTS = 15
CRITIC_INPUTS = 21
CONDITIONS = 3
# The filter's means are in tens of basis points, and its second moments in the square of that.
UNIT = 10.0


@njit(cache=True, fastmath=True, inline="always")
def squash(value: float, scale: float) -> float:
    """Between -4 and 4, so that no order is large enough to take a net far from what it has seen."""
    return 4 * value / (scale + abs(value))


@njit(cache=True, fastmath=True, inline="always")
def within_band(offset: float) -> float:
    return clamp(offset, -RIVAL_FEE, RIVAL_FEE)


@njit(cache=True, fastmath=True, inline="always")
def describe_belief(s: Record, row: Matrix) -> None:
    rival = s.rival_mean - s.fair_mean
    row[0] = within_band(rival) / 20
    row[1] = squash(rival - within_band(rival), 100)
    row[2] = squash(s.fair_variance, 3) - 1
    row[3] = s.fair_skew * 4
    row[4] = squash(s.rival_variance, 2)
    row[5] = s.rival_skew * 4
    row[6] = s.covariance * 2
    row[7] = s.phase_mean * 3 - 1


@njit(cache=True, fastmath=True, inline="always")
def describe_conditions(s: Record, row: Matrix) -> None:
    row[0] = (s.rate - 0.8) * 5
    row[1] = s.volatility - 9.45
    row[2] = (s.size - 20) / 2


@njit(cache=True, fastmath=True)
def conditions(states: Records) -> Matrix:
    """A column of ones, and then the conditions."""
    rows = np.ones((len(states), 1 + CONDITIONS), np.float32)
    for index in range(len(states)):
        describe_conditions(states[index], rows[index, 1:])
    return rows


@njit(cache=True, fastmath=True)
def filter_inputs(states: Records) -> Matrix:
    rows = np.empty((len(states), FILTER_INPUTS), np.float32)
    for index in range(len(states)):
        s: Record = states[index]
        row = rows[index]
        describe_belief(s, row)
        describe_conditions(s, row[8:])
        last_price = s.ask + s.move
        row[11] = squash(s.ask - s.fair_mean, 60) - 1
        row[12] = squash(s.fair_mean + s.bid, 60) - 1
        row[13] = squash(last_price - s.fair_mean, 80) - 1
        row[14] = squash(s.move, 15) - 2
        row[15] = squash(s.rival_mean + RIVAL_FEE - s.ask, 60)
        row[16] = squash(s.rival_mean + RIVAL_FEE - last_price, 60)
        row[17] = squash(s.fair_mean + s.bid, 400)
        row[18] = s.steps == 0
        row[19] = squash(s.steps, 4) - 1
        row[20] = s.kind == ARBITRAGE
        row[21] = s.kind == SPLIT
    return rows


@njit(cache=True, fastmath=True)
def update_belief(states: Records, outputs: Matrix) -> Matrix:
    """Takes in the trade, and mirrors each state so that the spot is above the believed fair price.

    Returns how far each output fell short of the truth. Least squares on that makes the outputs posterior means.
    """
    errors = np.zeros_like(outputs)
    for index in range(len(states)):
        s: Record = states[index]
        output = outputs[index]
        last_price = s.ask + s.move
        fair_is_hidden = s.kind != ARBITRAGE
        rival_is_hidden = s.kind != SPLIT

        s.fair_mean = s.fair_mean + UNIT * output[0] if fair_is_hidden else last_price
        if s.steps > 0:
            s.rival_mean = s.fair_mean + within_band(s.rival_mean - s.fair_mean)
        if fair_is_hidden:
            s.rival_mean = max(s.rival_mean, last_price - RIVAL_FEE)
        s.rival_mean = s.rival_mean + UNIT * output[3] if rival_is_hidden else last_price - RIVAL_FEE
        s.fair_variance = clamp(output[1], 0.0, 30.0) * fair_is_hidden
        s.fair_skew = clamp(output[2], -2.0, 2.0) * fair_is_hidden
        s.rival_variance = clamp(output[4], 0.0, 30.0) * rival_is_hidden
        s.rival_skew = clamp(output[5], -2.0, 2.0) * rival_is_hidden
        s.covariance = clamp(output[6], -4.0, 4.0) * fair_is_hidden * rival_is_hidden
        s.phase_mean = clamp(output[7], 0.0, 1.0) * fair_is_hidden

        # The weights even out the noise of the targets, and favour the two means.
        fair = (s.fair - s.fair_mean) / UNIT
        rival = (s.rival - s.rival_mean) / UNIT
        error = errors[index]
        if fair_is_hidden:
            error[0] = fair
            error[1] = (fair * fair - output[1]) * 0.1
            error[2] = (fair * abs(fair) - output[2]) * 0.03
            error[7] = s.phase - output[7]
        if rival_is_hidden:
            error[3] = rival * 2
            error[4] = (rival * rival - output[4]) * 0.1
            error[5] = (rival * abs(rival) - output[5]) * 0.05
        if fair_is_hidden and rival_is_hidden:
            error[6] = (fair * rival - output[6]) * 0.1

        s.fair -= s.move
        s.rival -= s.move
        s.fair_mean -= s.move
        s.rival_mean -= s.move
        if s.fair_mean > 0:
            mirror(s)
    return errors


@njit(cache=True, fastmath=True, inline="always")
def describe_position(s: Record, row: Matrix) -> None:
    row[0] = squash(-s.fair_mean, 30) - 2
    row[1] = squash(-s.fair_mean, 200) - 1
    row[2] = squash(s.rival_mean + RIVAL_FEE, 60)
    row[3] = s.kind == ARBITRAGE


@njit(cache=True, fastmath=True)
def policy_inputs(states: Records) -> Matrix:
    rows = np.empty((len(states), POLICY_INPUTS), np.float32)
    for index in range(len(states)):
        describe_belief(states[index], rows[index])
        describe_conditions(states[index], rows[index, 8:])
        describe_position(states[index], rows[index, 11:])
    return rows


@njit(cache=True, fastmath=True)
def critic_inputs(states: Records) -> Matrix:
    """The critic is used in training only, so it may see the truth."""
    rows = np.empty((len(states), CRITIC_INPUTS), np.float32)
    for index in range(len(states)):
        s: Record = states[index]
        row = rows[index]
        describe_belief(s, row)
        describe_position(s, row[8:])
        rival = s.rival - s.fair
        overshoot = rival - within_band(rival)
        row[12] = s.fair / 100
        row[13] = squash(s.fair, 60) + 1
        row[14] = within_band(rival) / 20
        row[15] = overshoot * (1 - s.phase) / 50
        row[16] = squash(overshoot, 60)
        row[17] = squash(s.fair - s.fair_mean, 50)
        row[18] = squash(s.rival - s.rival_mean, 50)
        row[19] = s.phase * 3 - 1
        row[20] = math.sqrt(1 + ((s.fair - s.fair_mean) / UNIT) ** 2) - 1
    return rows


def wanted_fees(states: Records, outputs: Matrix) -> Matrix:
    """The bid is set by its distance from the fair price and the ask as a fee. Either may come out below zero."""
    fees: Matrix = 2 * UNIT * outputs + UNIT
    fees[:, 0] -= states["fair_mean"]
    return fees
