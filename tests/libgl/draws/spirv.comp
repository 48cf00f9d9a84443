// Control flow and arithmetic that SPIR-V spells in other ways than GLSL. The test compares the two.
#version 460
#ifdef GL_SPIRV
layout(constant_id = 7) const int GIVEN = 1;
#else
const int GIVEN = 3;
#endif
const int SCALE = GIVEN + 2;

layout(local_size_x = 8) in;
struct Pair { vec3 first; mat2 second; };
layout(std430, binding = 0) buffer Results { uint total; int results[]; };
shared int neighbours[8];
const int TABLE[3] = int[](5, -7, 11);

int walk(int seed, inout int steps) {
    int a = seed, b = 1;
    for (int i = 0; i < 9; i++) {
        steps++;
        switch ((a + i) & 7) {
            case 0: a += 3;
            default: b ^= a; break;
            case 2: case 3: if (b > 4) continue; a -= TABLE[i % 3]; break;
            case 5: if (i > 5) return a * b; b += 2;
            case 6: a <<= 1;
        }
        if (a > 90 || (b < -50 && steps++ > 2)) break;
        int swapped = a; a = b; b = swapped;
    }
    do { a = a / 2 + (b >> 1); b /= 3; } while (abs(b) > 3);
    return a - b;
}

void main() {
    int id = int(gl_LocalInvocationID.x), steps = 0;
    neighbours[id] = walk(id * SCALE - 9, steps);
    barrier();
    Pair pair = Pair(vec3(id, 2, 3), mat2(1, id, 3, 4));
    pair.first.zx = pair.second * pair.first.xy;
    uint carry, low = uaddCarry(0xFFFFFFFDu, uint(id), carry);
    float whole, part = modf(pair.first.x / 4.0, whole);
    bvec3 small = lessThan(pair.first, vec3(12));
    results[4 * id] = neighbours[7 - id] + steps;
    results[4 * id + 1] = int(dot(mix(pair.first, vec3(-1), small), vec3(1, 10, 100)) + part * 4.0 + whole);
    results[4 * id + 2] = int(low + carry) + findMSB(id) + bitfieldExtract(id - 4, 1, 3) + (id + 3) % SCALE;
    results[4 * id + 3] = floatBitsToInt(float(id)) ^ int(packUnorm4x8(vec4(small, 0)) >> 3) ^ results.length();
    atomicAdd(total, uint(steps));
}
