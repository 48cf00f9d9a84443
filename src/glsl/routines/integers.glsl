#version 450
#extension GL_ARB_gpu_shader_int64 : require

// A routine for `uint64_t` also serves `int64_t`, unless that has its own.

#define LOW(bits) unpackUint2x32(uint64_t(bits)).x
#define HIGH(bits) unpackUint2x32(uint64_t(bits)).y
#define JOIN(low, high) packUint2x32(uvec2(low, high))
#define SIGN_BIT 0x80000000u
#define TWO_TO_32 4294967296.0
// Takes more off an estimate than a GPU's floats can have added to it.
#define CAUTION (1.0 - 1.0 / 524288.0)

uint64_t add(uint64_t a, uint64_t b) {
    uint low = LOW(a) + LOW(b);
    return JOIN(low, HIGH(a) + HIGH(b) + uint(low < LOW(a)));
}

uint64_t subtract(uint64_t a, uint64_t b) {
    return JOIN(LOW(a) - LOW(b), HIGH(a) - HIGH(b) - uint(LOW(a) < LOW(b)));
}

uint64_t negate(uint64_t a) {
    return 0UL - a;
}

bool less(uint64_t a, uint64_t b) {
    return HIGH(a) == HIGH(b) ? LOW(a) < LOW(b) : HIGH(a) < HIGH(b);
}

bool less(int64_t a, int64_t b) {
    return HIGH(a) == HIGH(b) ? LOW(a) < LOW(b) : int(HIGH(a)) < int(HIGH(b));
}

bool atMost(uint64_t a, uint64_t b) {
    return !(b < a);
}

bool atMost(int64_t a, int64_t b) {
    return !(b < a);
}

// The bits that cross between the words move in two steps, since a shift by 32 is undefined.
uint64_t shiftLeft(uint64_t a, uint count) {
    uint within = count & 31u;
    uint low = LOW(a) << within;
    uint high = HIGH(a) << within | LOW(a) >> 1 >> (within ^ 31u);
    return (count & 32u) == 0u ? JOIN(low, high) : JOIN(0u, low);
}

uint64_t shiftRight(uint64_t a, uint count) {
    uint within = count & 31u;
    uint low = LOW(a) >> within | HIGH(a) << 1 << (within ^ 31u);
    uint high = HIGH(a) >> within;
    return (count & 32u) == 0u ? JOIN(low, high) : JOIN(high, 0u);
}

int64_t shiftRight(int64_t a, uint count) {
    uint64_t signs = packUint2x32(uvec2(int(HIGH(a)) >> 31));
    return int64_t((uint64_t(a) ^ signs) >> count ^ signs);
}

// Stands in for `umulExtended`, which ESSL 3.00 lacks.
uint64_t productOfHalves(uint a, uint b) {
    uvec4 parts = uvec2(a & 0xFFFFu, a >> 16).xyxy * uvec2(b & 0xFFFFu, b >> 16).xxyy;
    return JOIN(parts.x, parts.w) + (uint64_t(parts.y) + uint64_t(parts.z) << 16);
}

uint64_t product(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return JOIN(low, high);
}

uint64_t multiply(uint64_t a, uint64_t b) {
    uint64_t lows = product(LOW(a), LOW(b));
    return JOIN(LOW(lows), HIGH(lows) + LOW(a) * HIGH(b) + HIGH(a) * LOW(b));
}

int64_t abs(int64_t a) {
    return int(HIGH(a)) < 0 ? -a : a;
}

int64_t sign(int64_t a) {
    return int64_t(int(HIGH(a)) >> 31 | int(a != 0L));
}

float estimate(uint64_t a) {
    return float(HIGH(a)) * TWO_TO_32 + float(LOW(a));
}

uint64_t toInteger(float x) {
    float high = floor(abs(x) * (1.0 / TWO_TO_32));
    uint64_t whole = JOIN(uint(abs(x) - high * TWO_TO_32), uint(high));
    return x < 0.0 ? -whole : whole;
}

// Each round finds 17 bits or more of the quotient, by an estimate that is never too large.
uint64_t divide(uint64_t a, uint64_t b) {
    float reciprocal = CAUTION / estimate(b);
    uint64_t quotient = 0UL;
    for (int rounds = 0; rounds < 6 && a >= b; rounds++) {
        uint64_t digits = uint64_t(max(estimate(a) * reciprocal, 1.0));
        a -= digits * b;
        quotient += digits;
    }
    return quotient;
}

int64_t divide(int64_t a, int64_t b) {
    int64_t quotient = int64_t(uint64_t(abs(a)) / uint64_t(abs(b)));
    return int(HIGH(a ^ b)) < 0 ? -quotient : quotient;
}

uint64_t remainder(uint64_t a, uint64_t b) {
    return a - a / b * b;
}

int64_t remainder(int64_t a, int64_t b) {
    return a - a / b * b;
}

// 64 for zero.
int leadingZeros(uint64_t a) {
    bool isShort = HIGH(a) == 0u;
    return (isShort ? 63 : 31) - findMSB(isShort ? LOW(a) : HIGH(a));
}

// Sets the lowest bit if any that is shifted out was set, which is all that rounding needs of them.
uint64_t shiftRightSticky(uint64_t a, int count) {
    int limited = min(count, 63);
    uint64_t kept = a >> limited;
    return kept | uint64_t(kept << limited != a);
}

// The float nearest to `digits` times 2 to the power of `exponent` - 190. The top bit of `digits` is set, or none is.
float nearestFloat(uint signBit, int exponent, uint64_t digits) {
    int field = max(exponent, 1);
    digits = shiftRightSticky(digits, field - exponent);
    uint top = HIGH(digits) | uint(LOW(digits) != 0u);
    uint roundsUp = uint((top & 0xFFu) + (top >> 8 & 1u) > 0x80u);
    uint bits = exponent > 254 ? 0x7F800000u : (uint(field - 1) << 23) + (top >> 8) + roundsUp;
    return uintBitsToFloat(signBit | (top == 0u ? 0u : bits));
}

float toFloat(uint64_t a) {
    int zeros = leadingZeros(a);
    return nearestFloat(0u, 190 - zeros, a << zeros);
}

float toFloat(int64_t a) {
    float magnitude = float(uint64_t(abs(a)));
    return int(HIGH(a)) < 0 ? -magnitude : magnitude;
}
