function rootFromBelow(uint256 x) pure returns (uint256 r) {
    r = 1 << ((bitLength(x | 1) - 1) / 2);
    for (uint256 i = 0; i < 7; i++) r = (r + x / r) / 2;
    return r < x / r ? r : x / r;
}

function fiveSteps(uint256 x, uint256 r) pure returns (uint256) {
    r = (x / r + r) >> 1;
    r = (x / r + r) >> 1;
    r = (x / r + r) >> 1;
    r = (x / r + r) >> 1;
    r = (x / r + r) >> 1;
    return r;
}

function sixSteps(uint256 x, uint256 r) pure returns (uint256) {
    for (uint8 round; round < 6; ++round) {
        r = (r + x / r) >> 1;
    }
    return r;
}

function bitLength(uint256 x) pure returns (uint256 bits) {
    unchecked {
        if (x >= 1 << 128) { x >>= 128; bits += 128; }
        if (x >> 64 != 0) { x >>= 64; bits += 64; }
        if (x > 0xffffffff) { x /= 1 << 32; bits += 32; }
        while (x > 1) { x >>= 1; ++bits; }
        return bits + x;
    }
}

// It looks like a ladder, but its rungs are not powers of two.
function digits(uint256 x) pure returns (uint256 count) {
    for (; x > 0; x /= 1000) ++count;
}

function series(int256 term, int256 factor) pure returns (int256 sum) {
    for (int256 n = 1; n <= 5; ++n) {
        term = term * factor / 1e18;
        sum += term / n;
    }
}

function untilZero(int256 term, int256 factor) pure returns (int256 sum) {
    for (int256 n = 1; term != 0 && n < 30; ++n) {
        sum += term;
        term = term * factor / 1e18 / n;
    }
}

// The number of rounds is not known while compiling, so it stays a loop.
function divideInLoop(uint256 a, uint256 b) pure returns (uint256 quotient) {
    for (uint256 round; round < b % 2 + 2; ++round) quotient = a / b;
}

function packedWord(uint256 row) pure returns (uint256) {
    if (row % 3 == 0) return 0xfedcba9876543210f0e1d2c3b4a5968778695a4b3c2d1e0f0123456789abcdef;
    return row % 3 == 1 ? 0x1f2e3d4c5b6a79880099aabbccddeeff1020304050607080 : 5;
}

bytes constant CELLS = hex"00ff80017f1234fedcba9876543210a55a";

function byteAt(bytes memory table, uint256 at) pure returns (uint256) {
    return uint8(table[at]);
}

function cells(uint256 at) pure returns (uint256) {
    bytes memory table = CELLS;
    int256 high = int16(uint16(byteAt(table, at) << 8 | byteAt(table, at + 1)));
    uint256 low = byteAt(table, at) | byteAt(table, at + 1) << 8 | byteAt(table, at + 2) << 16;
    return uint256(high << 32) | low;
}
