// The lists that carry work from one pass of a batch of views to the next. src/visibility/work.rs owns them.
#include "scene/packet.glsl"

// The passes whose size only the GPU knows. The small-triangle pass fills a list for each of the first four.
const uint HARDWARE_PASS = 0u;
const uint MASKED_PASS = 1u;
const uint BLENDED_PASS = 2u;
const uint LARGE_PASS = 3u;
const uint INSTANCES_PASS = 4u;
const uint MESHLETS_PASS = 5u;
const uint SMALL_PASS = 6u;
const uint TIES_PASS = 7u;

// Places in `counts`. Some go on counting when there is no more room, to tell the CPU how much is needed.
const uint PACKET_COUNT = 0u; // one for each phase
const uint JOB_COUNT = 2u; // one for each phase
const uint TRIANGLE_COUNT = 4u;
const uint CANDIDATE_COUNT = 5u;
const uint MESHLET_PACKET_COUNT = 6u;
const uint TIE_COUNT = 7u;
const uint DEFERRED_COUNT = 8u;
const uint SPARE_SLICE_COUNT = 9u;
const uint LISTED_COUNT = 10u; // one for each phase of each list
// The arguments that part.comp writes.
const uint PART_ARGUMENTS = 16u;

// A job is this many meshlets of one instance, to be tested.
const uint JOB_MESHLETS = 8u;
const uint GROUP_SIZE = 128u;
// Dispatches are this many workgroups wide, and as high as they need to be.
const uint DISPATCH_WIDTH = 1024u;

// `Division` in src/visibility/rasteriser.rs.
const uint COMPUTE = 0u;
const uint HYBRID = 1u;
const uint HARDWARE = 2u;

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
    // Which triangles go to the fixed-function rasteriser.
    uint division;
    // With `HYBRID`, those that reach at most this many pixels beyond their view do.
    int hybrid_margin;
    // A packet's large triangles get a workgroup for about this many tiles.
    uint slice_tiles;
    // There is room for one slice of each packet, and for this many more.
    uint spare_slices;
    uint tie_capacity;
    // Which casters are drawn, and how many instances each view tests.
    uint casters;
    uint candidates;
} batch;

// A vertex shader only reads the lists.
#ifndef WORK_ACCESS
#define WORK_ACCESS
#endif

// A batch begins with all of this at 0.
layout(binding = auto, std430) WORK_ACCESS buffer Counters {
    uint counts[32];
    // The arguments of an indirect dispatch or draw, for each phase of each pass. Whatever adds work to a pass raises
    // them, so that no dispatch is spent on working them out.
    uint arguments[PART_ARGUMENTS + 1u][4];
    // One bit for each instance in each view: whether it has fallen back to its coarsest LOD.
    uint fallbacks[];
};

// The packets of each pass of the fixed-function rasteriser.
layout(binding = auto, std430) WORK_ACCESS buffer PacketLists { uint packet_lists[]; };
// The work of the large pass: a packet, and which of how many slices of its tiles to draw.
layout(binding = auto, std430) WORK_ACCESS buffer Slices { uvec2 slices[]; };
// For each listed packet, a mask of its triangles: the high 16 bits for the large pass, the low 16 for any other.
layout(binding = auto, std430) WORK_ACCESS buffer PacketMarks { uint packet_marks[]; };

#define GROUP_INDEX (gl_WorkGroupID.y * DISPATCH_WIDTH + gl_WorkGroupID.x)
#define THREAD_INDEX (GROUP_INDEX * GROUP_SIZE + gl_LocalInvocationIndex)

uint divide_up(uint count, uint divisor) {
    return (count + divisor - 1u) / divisor;
}

// Packet 0 is never used, so that no triangle has the number of an empty pixel.
uint first_packet(uint phase) {
    return min(1u + (phase == 0u ? 0u : counts[PACKET_COUNT]), batch.packet_capacity);
}

uint packet_count(uint phase) {
    return min(counts[PACKET_COUNT + phase], batch.packet_capacity - first_packet(phase));
}

uint first_listed(uint pass, uint phase) {
    return phase == 0u ? 0u : counts[LISTED_COUNT + 2u * pass];
}

uint listed_packet(uint pass, uint phase, uint entry) {
    return packet_lists[pass * batch.packet_capacity + first_listed(pass, phase) + entry];
}
