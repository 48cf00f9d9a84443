#version 430
// Barriers in a loop in a function, with a prime number of invocations, which no fold divides.
layout(local_size_x = 1021) in;
layout(std430) buffer Numbers { uint numbers[]; };
layout(std430) buffer Totals { uint totals[2]; int bins[4]; };
shared uint sums[gl_WorkGroupSize.x];
shared int histogram[4];

uint scan(uint value, out uint total) {
    uint own = gl_LocalInvocationID.x;
    sums[own] = value;
    for (uint reach = 1u; reach < gl_WorkGroupSize.x; reach *= 2u) {
        barrier();
        uint before = own >= reach ? sums[own - reach] : 0u;
        barrier();
        sums[own] += before;
    }
    barrier();
    total = sums[gl_WorkGroupSize.x - 1u];
    return sums[own];
}

void main() {
    uint own = gl_LocalInvocationIndex;
    if (own < 4u) histogram[own] = 0;
    numbers[gl_GlobalInvocationID.x] = own * 65536u + scan(numbers[gl_GlobalInvocationID.x], totals[gl_WorkGroupID.x]);
    atomicAdd(histogram[sums[own] % 4u], 1);
    barrier();
    if (own < 4u) atomicAdd(bins[own], histogram[own]);
}
