// Turns the counters that one pass wrote into the indirect arguments of the next.
#include "visibility/work.glsl"
layout(local_size_x = 1) in;

// Arguments of an indirect dispatch or draw: one for each list, then these.
const uint MAIN_ARGUMENTS = LISTS;
layout(binding = auto, std430) writeonly buffer Arguments { uvec4 arguments[]; };

const uint DEFERRED_INSTANCES = 0u;
const uint MESHLETS = 1u;
const uint PACKETS = 2u;
const uint LISTED = 3u;
const uint TIES = 4u;
const uint BLENDED_PART = 5u;
// Long work is done in `parts` equal parts, so that a submission can end between them.
layout(push_constant) uniform Push { uint next; uint phase; uint part; uint parts; };

uvec4 groups(uint count, uint depth) {
    return uvec4(min(count, DISPATCH_WIDTH), (count + DISPATCH_WIDTH - 1u) / DISPATCH_WIDTH, depth, 0u);
}

uvec4 threads(uint count) {
    return groups((count + GROUP_SIZE - 1u) / GROUP_SIZE, 1u);
}

void main() {
    if (next == DEFERRED_INSTANCES) {
        arguments[MAIN_ARGUMENTS] = threads(counters.deferred_instances);
    } else if (next == MESHLETS) {
        arguments[MAIN_ARGUMENTS] = threads(job_count(phase) * JOB_MESHLETS);
    } else if (next == PACKETS) {
        counters.first_packet = counters.end_packet;
        uint left = min(uint(counters.packets), batch.packet_capacity) - counters.first_packet;
        counters.end_packet += left / (parts - part);
        arguments[MAIN_ARGUMENTS] = threads((counters.end_packet - counters.first_packet) * PACKET_TRIANGLES);
    } else if (next == TIES) {
        uint count = min(counters.ties, batch.tie_capacity);
        arguments[MAIN_ARGUMENTS] = uvec4(threads(count).xyz, count);
    } else if (next == BLENDED_PART) {
        uint first = part == 0u ? 0u : counters.end_listed[BLENDED_LIST];
        uint count = (counters.listed[BLENDED_LIST] - first) / (parts - part);
        counters.first_listed[BLENDED_LIST] = first;
        counters.end_listed[BLENDED_LIST] = first + count;
        arguments[BLENDED_LIST] = uvec4(count * PACKET_TRIANGLES * 3u, 1u, 0u, 0u);
    } else {
        for (uint list = 0u; list < LISTS; list++) {
            // Blended triangles are drawn once, after both phases.
            counters.first_listed[list] = list == BLENDED_LIST ? 0u : counters.end_listed[list];
            counters.end_listed[list] = counters.listed[list];
            uint count = counters.end_listed[list] - counters.first_listed[list];
            uint depth = packet_shares(list) * (list == HUGE_LIST ? batch.huge_slices : 1u);
            arguments[list] = list >= HARDWARE_LIST ? uvec4(count * PACKET_TRIANGLES * 3u, 1u, 0u, 0u)
                                                    : groups(count, depth);
        }
    }
}
