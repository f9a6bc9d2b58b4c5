// run: 4 => 4
pragma solidity >=0.8.0 <0.9.x;

import "../AMMStrategyBase.sol";
import {TradeInfo as Trade} from './../IAMMStrategy.sol';
import * as Types from "./IAMMStrategy.sol";

contract Strategy is AMMStrategyBase {
    function afterInitialize(uint256, uint256) external pure override returns (uint256 bid, uint256 ask) {}

    function afterSwap(Trade calldata trade) external override returns (uint256 bid, uint256 ask) {
        Types.TradeInfo memory copy = trade;
        slots[29] = copy.timestamp;
    }

    function getName() external pure override returns (string memory) {
        return unicode"naïve";
    }
}
