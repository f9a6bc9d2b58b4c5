// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// After a large trade, widens the side on which the arbitrageur would undo it, then lets it decay step by step.
contract Strategy is AMMStrategyBase {
    uint256 constant BID_BASE = 0.003427e18;
    uint256 constant ASK_BASE = 0.002759e18;
    /// A trade is large if its Y is above this share of the reserve.
    uint256 constant BID_THRESHOLD = 0.0060986e18;
    uint256 constant ASK_THRESHOLD = 0.0058188e18;
    uint256 constant BID_WIDEN = 0.017854e18;
    uint256 constant ASK_WIDEN = 0.016123e18;
    /// What the widening loses in each step.
    uint256 constant BID_DECAY = 0.00072487e18;
    uint256 constant ASK_DECAY = 0.00065725e18;

    uint256 constant BID_EXTRA = 0;
    uint256 constant ASK_EXTRA = 1;
    uint256 constant LAST_STEP = 2;

    function afterInitialize(uint256, uint256) external pure override returns (uint256, uint256) {
        return (BID_BASE, ASK_BASE);
    }

    function afterSwap(TradeInfo calldata trade) external override returns (uint256, uint256) {
        uint256 steps = trade.timestamp - slots[LAST_STEP];
        uint256 bidExtra = decayed(slots[BID_EXTRA], steps * BID_DECAY);
        uint256 askExtra = decayed(slots[ASK_EXTRA], steps * ASK_DECAY);

        if (trade.isBuy) {
            if (trade.amountY > wmul(trade.reserveY, ASK_THRESHOLD)) askExtra += ASK_WIDEN;
        } else {
            if (trade.amountY > wmul(trade.reserveY, BID_THRESHOLD)) bidExtra += BID_WIDEN;
        }

        slots[BID_EXTRA] = bidExtra;
        slots[ASK_EXTRA] = askExtra;
        slots[LAST_STEP] = trade.timestamp;
        return (clampFee(BID_BASE + bidExtra), clampFee(ASK_BASE + askExtra));
    }

    function decayed(uint256 extra, uint256 loss) internal pure returns (uint256) {
        return extra > loss ? extra - loss : 0;
    }

    function getName() external pure override returns (string memory) {
        return "example-tuned";
    }
}
