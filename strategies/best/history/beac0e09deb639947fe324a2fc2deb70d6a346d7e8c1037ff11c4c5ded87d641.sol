// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// One fixed fee on both sides: where every entrant starts, and the reference for the other strategies here.
contract Strategy is AMMStrategyBase {
    uint256 constant FEE_BPS = 50;

    function afterInitialize(uint256, uint256) external pure override returns (uint256, uint256) {
        return (bpsToWad(FEE_BPS), bpsToWad(FEE_BPS));
    }

    function afterSwap(TradeInfo calldata) external pure override returns (uint256, uint256) {
        return (bpsToWad(FEE_BPS), bpsToWad(FEE_BPS));
    }

    function getName() external pure override returns (string memory) {
        return "starter";
    }
}
