"""Checks a contract against the Python that it was ported from. Run it from the repository's root."""

import fastsweep
from fastsweep import BPS, WAD, Trade


class WidenDecay:
    def after_initialize(self, x: int, y: int) -> tuple[int, int]:
        self.fee = 30 * BPS
        return self.fee, self.fee

    def after_swap(self, trade: Trade) -> tuple[int, int]:
        if trade.amount_y * WAD // trade.reserve_y > WAD // 200:
            self.fee = min(self.fee + 10 * BPS, WAD // 10)
        else:
            self.fee = max(self.fee - 3 * BPS, 30 * BPS)
        return self.fee, self.fee


if __name__ == "__main__":
    report = fastsweep.check_policy("parity/golden/strategies/widen_decay.sol", WidenDecay)
    print(report["strategies"][0]["verdict"])
