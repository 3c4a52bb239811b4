// The lists that carry work from one pass of a batch of views to the next. src/visibility/work.rs owns them.
#include "scene/packet.glsl"

// The lists of packets that the small-triangle pass hands to later passes.
const uint MEDIUM_LIST = 0u;
const uint HUGE_LIST = 1u;
const uint HARDWARE_LIST = 2u;
const uint MASKED_LIST = 3u;
const uint BLENDED_LIST = 4u;
const uint LISTS = 5u;

// A job is this many meshlets of one instance, to be tested.
const uint JOB_MESHLETS = 8u;
const uint GROUP_SIZE = 64u;
// Dispatches are this many workgroups wide, and as high as they need to be.
const uint DISPATCH_WIDTH = 1024u;

layout(binding = auto, std140) uniform Batch {
    uint instance_count;
    uint packet_capacity;
    // Meshlets may take this many packets, and this many jobs. The other packets are reserved for every instance's
    // coarsest LOD.
    uint meshlet_capacity;
    // Added to a view's number to find the view that culls for it. Not 0 while the cut is frozen.
    uint culling_view;
    ivec2 target_size;
    bool culling;
    bool casters_only;
    uint blend_layers;
    // Triangles up to this many pixels across are drawn by one thread.
    int small_size;
    // Whether larger ones go to the fixed-function rasteriser.
    bool large_in_hardware;
    // A huge triangle is shared between this many workgroups.
    uint huge_slices;
    uint tie_capacity;
    // Which casters are drawn, and how many instances each view tests.
    uint casters;
    uint candidates;
} batch;

// The vertex shader only reads the lists.
#ifndef WORK_ACCESS
#define WORK_ACCESS
#endif

layout(binding = auto, std430) WORK_ACCESS buffer Counters {
    // Atomics on one address are serialised, so each statistic is kept in the high half of a related counter: triangles
    // above packets, and new meshlet candidates above the jobs of each phase.
    uint64_t packets;
    // These three go on counting when there is no more room, to tell the CPU how much is needed.
    uint64_t jobs[2];
    uint meshlet_packets;
    uint ties;
    uint deferred_instances;
    uint listed[LISTS];
    // The part of the packets, and of each list, that belongs to this phase.
    uint first_packet;
    uint end_packet;
    uint first_listed[LISTS];
    uint end_listed[LISTS];
} counters;

layout(binding = auto, std430) WORK_ACCESS buffer PacketLists { uint packet_lists[]; };
// For each packet, a mask of the triangles that were listed: the high 16 bits for the huge list, the low 16 for any
// other.
layout(binding = auto, std430) WORK_ACCESS buffer PacketMarks { uint packet_marks[]; };

uint job_count(uint phase) {
    return min(uint(counters.jobs[phase]), batch.meshlet_capacity);
}

uint marks_shift(uint list) {
    return list == HUGE_LIST ? PACKET_TRIANGLES : 0u;
}

uint listed_packet(uint list, uint entry) {
    return packet_lists[list * batch.packet_capacity + counters.first_listed[list] + entry];
}

#define GROUP_INDEX (gl_WorkGroupID.y * DISPATCH_WIDTH + gl_WorkGroupID.x)
#define THREAD_INDEX (GROUP_INDEX * GROUP_SIZE + gl_LocalInvocationIndex)

// A workgroup waits for memory at each row that it draws, so a listed packet's triangles are dealt out to this many.
uint packet_shares(uint list) {
    return list == HUGE_LIST ? 2u : 16u;
}
