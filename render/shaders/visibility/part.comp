// Cuts a pass down to one of several equal parts, so that a submission can end between them.
#include "visibility/work.glsl"
layout(local_size_x = 1) in;

layout(push_constant) uniform Push { uint pass; uint phase; uint part; uint parts; };

void main() {
    // In workgroups, or for a draw in packets.
    uint total = pass == SMALL_PASS ? divide_up(packet_count(phase), GROUP_SIZE / PACKET_TRIANGLES)
                                    : counts[LISTED_COUNT + 2u * pass + phase];
    uint count = total / parts + uint(part < total % parts);
    uvec4 own = pass < LARGE_PASS ? uvec4(count * 3u * PACKET_TRIANGLES, 1u, 0u, 0u)
                                  : uvec4(min(count, DISPATCH_WIDTH), divide_up(count, DISPATCH_WIDTH), 1u, 0u);
    arguments[PART_ARGUMENTS] = uint[](own.x, own.y, own.z, own.w);
}
