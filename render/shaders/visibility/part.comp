// Sizes one of several equal parts of a pass, so that a submission can end between them. It also sizes the whole pass
// over ties, which are listed in too many places to do that there.
#include "visibility/work.glsl"
layout(local_size_x = 1) in;

layout(push_constant) uniform Push { uint pass; uint phase; uint part; uint parts; };

// In workgroups, or for a draw in packets.
uint size_of_pass() {
    if (pass == SMALL_PASS) return divide_up(packet_count(phase), GROUP_SIZE / PACKET_TRIANGLES);
    if (pass == TIES_PASS) return divide_up(min(counts[TIE_COUNT], batch.tie_capacity), GROUP_SIZE);
    return counts[LISTED_COUNT + 2u * pass + phase];
}

void main() {
    uint total = size_of_pass();
    uint count = total / parts + uint(part < total % parts);
    uvec4 own = pass < LARGE_PASS ? uvec4(count * 3u * PACKET_TRIANGLES, 1u, 0u, 0u)
                                  : uvec4(min(count, DISPATCH_WIDTH), divide_up(count, DISPATCH_WIDTH), 1u, 0u);
    arguments[PART_ARGUMENTS] = uint[](own.x, own.y, own.z, own.w);
}
