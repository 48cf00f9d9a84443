// IEEE 754's doubles, with subnormal numbers, rounded to the nearest and from a tie to the even one.

#define BITS(x) doubleBitsToUint64(x)
#define MAGNITUDE(x) (BITS(x) & 0x7FFFFFFFFFFFFFFFUL)
#define SIGN(x) (HIGH(BITS(x)) & SIGN_BIT)
#define FIELD(x) int(HIGH(BITS(x)) >> 20 & 0x7FFu)
#define SIGNED(signBit, magnitude) uint64BitsToDouble(JOIN(0u, signBit) | (magnitude))
#define IS_FINITE(x) (FIELD(x) != 0x7FF)
#define IS_ZERO(x) (MAGNITUDE(x) == 0UL)
#define FRACTION 0x000FFFFFFFFFFFFFUL
#define INFINITY 0x7FF0000000000000UL
#define NAN 0x7FF8000000000000UL
// The exponent with which digits are a whole number.
#define WHOLE 1086

bool isnan(double x) {
    return MAGNITUDE(x) > INFINITY;
}

bool isinf(double x) {
    return MAGNITUDE(x) == INFINITY;
}

double negate(double x) {
    return uint64BitsToDouble(BITS(x) ^ JOIN(0u, SIGN_BIT));
}

double abs(double x) {
    return uint64BitsToDouble(MAGNITUDE(x));
}

double sign(double x) {
    return IS_ZERO(x) ? 0.0LF : SIGNED(SIGN(x), BITS(1.0LF));
}

bool equals(double a, double b) {
    return BITS(a) == BITS(b) && !isnan(a) || (MAGNITUDE(a) | MAGNITUDE(b)) == 0UL;
}

// An integer that is ordered as the doubles are.
int64_t rank(double x) {
    return int64_t(SIGN(x) == 0u ? BITS(x) : -MAGNITUDE(x));
}

bool less(double a, double b) {
    return rank(a) < rank(b) && !isnan(a) && !isnan(b);
}

bool atMost(double a, double b) {
    return rank(a) <= rank(b) && !isnan(a) && !isnan(b);
}

// The 53 bits, with the one that a normal number does not store.
uint64_t significand(double x) {
    return BITS(x) & FRACTION | JOIN(0u, FIELD(x) == 0 ? 0u : 0x100000u);
}

// The same with the first one at the top.
uint64_t digitsOf(double x) {
    uint64_t digits = significand(x);
    return digits << leadingZeros(digits);
}

// What goes with `digitsOf`. For a normal number it is the stored exponent.
int exponentOf(double x) {
    return max(FIELD(x), 1) + 11 - leadingZeros(significand(x));
}

// The double nearest to `digits` times 2 to the power of `exponent` - WHOLE.
double nearest(uint signBit, int exponent, uint64_t digits) {
    int up = min(leadingZeros(digits), exponent - 1);
    int field = exponent - up;
    digits = shiftRightSticky(digits << max(up, 0), max(-up, 0));
    uint roundsUp = uint((LOW(digits) & 0x7FFu) + (LOW(digits) >> 11 & 1u) > 0x400u);
    // The first digit adds one to the exponent, and so does a carry out of the fraction.
    uint64_t bits = field > 0x7FE ? INFINITY : JOIN(roundsUp, uint(field - 1) << 20) + (digits >> 11);
    return SIGNED(signBit, digits == 0UL ? 0UL : bits);
}

double add(double a, double b) {
    bool areSwapped = MAGNITUDE(a) < MAGNITUDE(b);
    double large = areSwapped ? b : a;
    double small = areSwapped ? a : b;
    int exponent = max(FIELD(large), 1);
    bool subtracts = SIGN(a) != SIGN(b);
    uint64_t added = shiftRightSticky(significand(small) << 10, exponent - max(FIELD(small), 1));
    uint64_t digits = (significand(large) << 10) + (subtracts ? -added : added);
    bool cancels = subtracts && digits == 0UL;
    double sum = nearest(cancels ? 0u : SIGN(large), exponent + 1, digits);
    return IS_FINITE(large) ? sum : cancels ? uint64BitsToDouble(NAN) : large;
}

double subtract(double a, double b) {
    return a + -b;
}

double multiply(double a, double b) {
    uint64_t x = digitsOf(a);
    uint64_t y = digitsOf(b);
    uint64_t lowest = product(LOW(x), LOW(y));
    uint64_t lower = product(HIGH(x), LOW(y)) + uint64_t(HIGH(lowest));
    uint64_t upper = product(LOW(x), HIGH(y)) + uint64_t(LOW(lower));
    uint64_t digits = product(HIGH(x), HIGH(y)) + uint64_t(HIGH(lower)) + uint64_t(HIGH(upper));
    uint64_t sticky = uint64_t((LOW(lowest) | LOW(upper)) != 0u);
    uint signBit = SIGN(a) ^ SIGN(b);
    double result = nearest(signBit, exponentOf(a) + exponentOf(b) - 1022, digits | sticky);
    bool isInvalid = isnan(a) || isnan(b) || IS_ZERO(a) || IS_ZERO(b);
    return IS_FINITE(a) && IS_FINITE(b) ? result : SIGNED(signBit, isInvalid ? NAN : INFINITY);
}

// Long division, by 14 bits at a time. A digit may be too small by one, which the next makes up for. The shifted
// remainder overflows, but the difference that is taken of it does not.
double divide(double a, double b) {
    uint64_t rest = digitsOf(a) >> 11;
    uint64_t divisor = digitsOf(b) >> 11;
    float reciprocal = 16384.0 * CAUTION / max(estimate(divisor), 1.0);
    uint64_t digits = 0UL;
    for (int rounds = 0; rounds < 4; rounds++) {
        uint64_t digit = uint64_t(uint(estimate(rest) * reciprocal));
        rest = (rest << 14) - digit * divisor;
        digits = (digits << 14) + digit;
    }
    bool fitsAgain = rest >= divisor;
    uint64_t sticky = uint64_t(rest != (fitsAgain ? divisor : 0UL));
    uint signBit = SIGN(a) ^ SIGN(b);
    int exponent = exponentOf(a) - exponentOf(b) + WHOLE - 56;
    double quotient = nearest(signBit, exponent, digits + uint64_t(fitsAgain) | sticky);
    bool isInvalid = isnan(a) || isnan(b) || isinf(a) && isinf(b) || IS_ZERO(a) && IS_ZERO(b);
    bool isOrdinary = IS_FINITE(a) && IS_FINITE(b) && !IS_ZERO(b);
    return isOrdinary ? quotient : SIGNED(signBit, isInvalid ? NAN : isinf(b) ? 0UL : INFINITY);
}

// From a float's root, by 7 more bits at a time. As in a division, the root so far is never too large.
double sqrt(double x) {
    int dropped = 10 + (exponentOf(x) & 1);
    uint64_t rest = digitsOf(x) >> dropped;
    uint64_t root = uint64_t(uint(sqrt(estimate(rest)) * CAUTION));
    rest -= root * root;
    for (int rounds = 0; rounds < 4; rounds++) {
        uint64_t digit = uint64_t(uint(estimate(rest) / max(estimate(root), 1.0) * (64.0 - 1.0 / 1024.0)));
        rest = (rest << 14) - digit * ((root << 8) + digit);
        root = (root << 7) + digit;
    }
    uint64_t toNextSquare = root << 1 | 1UL;
    bool reachesNext = rest >= toNextSquare;
    uint64_t sticky = uint64_t(rest != (reachesNext ? toNextSquare : 0UL));
    double result = nearest(0u, (exponentOf(x) + dropped + WHOLE >> 1) - 28, root + uint64_t(reachesNext) | sticky);
    return IS_ZERO(x) ? x : SIGN(x) != 0u ? uint64BitsToDouble(NAN) : IS_FINITE(x) ? result : x;
}

double inversesqrt(double x) {
    return 1.0LF / sqrt(x);
}

double toDouble(uint64_t a) {
    return nearest(0u, WHOLE, a);
}

double toDouble(int64_t a) {
    return nearest(HIGH(a) & SIGN_BIT, WHOLE, uint64_t(abs(a)));
}

// A word always fits, so nothing is rounded.
double toDouble(uint a) {
    int top = findMSB(a);
    uint digits = a << (31 - top & 31);
    return uint64BitsToDouble(a == 0u ? 0UL : JOIN(digits << 21, (uint(top + 1022) << 20) + (digits >> 11)));
}

double toDouble(int a) {
    return SIGNED(uint(a) & SIGN_BIT, BITS(double(a < 0 ? -uint(a) : uint(a))));
}

double toDouble(float x) {
    uint bits = floatBitsToUint(x);
    int field = int(bits >> 23 & 0xFFu);
    uint digits = bits & 0x7FFFFFu | (field == 0 ? 0u : 0x800000u);
    // A subnormal float is a normal double.
    int up = 23 - findMSB(digits);
    digits <<= up;
    int exponent = field == 0xFF ? 0x7FF : max(field, 1) - up + 1023 - 127;
    return SIGNED(bits & SIGN_BIT, digits == 0u ? 0UL : JOIN(digits << 29, (uint(exponent - 1) << 20) + (digits >> 3)));
}

float toFloat(double x) {
    float rounded = nearestFloat(SIGN(x), FIELD(x) - 1023 + 127, significand(x) << 11);
    return isnan(x) ? uintBitsToFloat(0x7FC00000u) : rounded;
}

uint64_t toInteger(double x) {
    uint64_t whole = FIELD(x) < 1023 ? 0UL : significand(x) << 11 >> WHOLE - FIELD(x);
    return SIGN(x) == 0u ? whole : -whole;
}

// The bits after the point, for a magnitude of one or more.
uint64_t fractionMask(double x) {
    return FRACTION >> clamp(FIELD(x) - 1023, 0, 52);
}

// Adds `bias` to the bits and cuts off the fraction. A magnitude below one becomes one or zero.
double whole(double x, uint64_t bias, bool becomesOne) {
    uint64_t bits = BITS(x) + bias & ~fractionMask(x);
    return FIELD(x) < 1023 ? SIGNED(SIGN(x), becomesOne ? BITS(1.0LF) : 0UL) : uint64BitsToDouble(bits);
}

double trunc(double x) {
    return whole(x, 0UL, false);
}

double ceil(double x) {
    uint64_t mask = fractionMask(x);
    return whole(x, SIGN(x) == 0u ? mask : 0UL, SIGN(x) == 0u && !IS_ZERO(x));
}

double floor(double x) {
    return -ceil(-x);
}

double roundEven(double x) {
    uint64_t mask = fractionMask(x);
    bool isOdd = mask != 0UL && (BITS(x) & mask + 1UL) != 0UL;
    return whole(x, (mask >> 1) + uint64_t(isOdd), MAGNITUDE(x) > BITS(0.5LF));
}

double fract(double x) {
    return x - floor(x);
}

double mod(double x, double y) {
    return x - y * floor(x / y);
}

double modfFraction(double x) {
    return SIGNED(SIGN(x), isinf(x) ? 0UL : MAGNITUDE(x - trunc(x)));
}

double frexpFraction(double x) {
    uint64_t fraction = digitsOf(x) >> 11 & FRACTION;
    return IS_ZERO(x) || !IS_FINITE(x) ? x : SIGNED(SIGN(x), BITS(0.5LF) | fraction);
}

int frexpExponent(double x) {
    int exponent = exponentOf(x) - 1022;
    return IS_ZERO(x) ? 0 : exponent;
}

double ldexp(double x, int exponent) {
    double scaled = nearest(SIGN(x), max(FIELD(x), 1) + 11 + clamp(exponent, -4096, 4096), significand(x));
    return IS_FINITE(x) ? scaled : x;
}

double fma(double a, double b, double c) {
    return a * b + c;
}

double mix(double x, double y, double share) {
    return x * (1.0LF - share) + y * share;
}

double step(double edge, double x) {
    return x < edge ? 0.0LF : 1.0LF;
}

double smoothstep(double from, double to, double x) {
    double t = clamp((x - from) / (to - from), 0.0LF, 1.0LF);
    return t * t * (3.0LF - 2.0LF * t);
}

double dot(double a, double b) {
    return a * b;
}

double dot(dvec2 a, dvec2 b) {
    return a.x * b.x + a.y * b.y;
}

double dot(dvec3 a, dvec3 b) {
    return dot(a.xy, b.xy) + a.z * b.z;
}

double dot(dvec4 a, dvec4 b) {
    return dot(a.xyz, b.xyz) + a.w * b.w;
}

dvec3 cross(dvec3 a, dvec3 b) {
    return a.yzx * b.zxy - b.yzx * a.zxy;
}

double determinant(dmat2 m) {
    return m[0].x * m[1].y - m[0].y * m[1].x;
}

dmat2 inverse(dmat2 m) {
    return dmat2(m[1].y, -m[0].y, -m[1].x, m[0].x) / determinant(m);
}
