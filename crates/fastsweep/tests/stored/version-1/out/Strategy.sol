// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;
import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";
contract Strategy is AMMStrategyBase {
    uint256 constant FEE = 60;
    function afterInitialize(uint256, uint256) external override returns (uint256, uint256) { return (30*BPS,30*BPS); }
    function afterSwap(TradeInfo calldata t) external override returns (uint256, uint256) {
        return (FEE*BPS,FEE*BPS);
    }
    function getName() external pure override returns (string memory) { return "fix"; }
}
