import "./Math.sol"; // error: paste other code into this file
contract Strategy is Case {}
