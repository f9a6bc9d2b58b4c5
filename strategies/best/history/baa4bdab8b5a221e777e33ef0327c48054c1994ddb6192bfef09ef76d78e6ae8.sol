// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";

/// The rival's own fee.
contract Strategy is AMMStrategyBase {
    uint256 constant FEE_BPS = 30;

    function afterInitialize(uint256, uint256) external pure override returns (uint256, uint256) {
        return (bpsToWad(FEE_BPS), bpsToWad(FEE_BPS));
    }

    function afterSwap(TradeInfo calldata) external pure override returns (uint256, uint256) {
        return (bpsToWad(FEE_BPS), bpsToWad(FEE_BPS));
    }

    function getName() external pure override returns (string memory) {
        return "fixed-30";
    }
}
