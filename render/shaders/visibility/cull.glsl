// The code that instance culling and meshlet culling share: the tests, and writing packets.
#include "scene/view.glsl"
#include "visibility/dispatch.glsl"
#include "visibility/pyramid.glsl"
layout(local_size_x = GROUP_SIZE) in;

layout(binding = auto, std430) writeonly buffer Packets { uvec2 packets[]; };
// The jobs of phase 0, then those of phase 1. A job has the form of a packet, with meshlets for triangles.
layout(binding = auto, std430) buffer Jobs { uvec2 jobs[]; };
layout(binding = auto) uniform samplerBuffer depth_pyramid;

const uint NO_VIEW = ~0u;
layout(push_constant) uniform Push {
    uint phase;
    // The view that the pyramid was drawn from.
    uint pyramid_view;
    // Whether a second phase follows, which tests again what this one finds occluded.
    bool defers;
};

const uint MESH_HEADER_TEXELS = 3u;
const uint MESHLET_TEXELS = 4u;

// In sample space.
struct Box {
    vec4 centre;
    mat3x4 half_axes;
};

Box project_box(Instance instance, uint view, vec3 centre, vec3 half_size) {
    mat3 axes = mat3(scale_and_rotate(instance, vec3(half_size.x, 0.0, 0.0)),
                     scale_and_rotate(instance, vec3(0.0, half_size.y, 0.0)),
                     scale_and_rotate(instance, vec3(0.0, 0.0, half_size.z)));
    vec3 middle = relative_point(instance, view, centre);
    return Box(to_sample_space(view, middle), mat3x4(views[view].sample_from_relative) * axes);
}

// Whether any of the box lies where `plane` is not negative.
bool reaches(Box box, vec4 plane) {
    return dot(plane, box.centre) + dot(abs(plane * box.half_axes), vec3(1.0)) >= 0.0;
}

bool is_in_frustum(Box box, uint view) {
    vec4 bounds = vec4(sample_bounds(view)) + vec4(-1.0, -1.0, 1.0, 1.0);
    // What lies between the sun and its map's near plane still casts a shadow.
    bool clamps = batch.casters_only && is_orthographic(view);
    return reaches(box, vec4(1.0, 0.0, 0.0, -bounds.x)) && reaches(box, vec4(-1.0, 0.0, 0.0, bounds.z))
        && reaches(box, vec4(0.0, 1.0, 0.0, -bounds.y)) && reaches(box, vec4(0.0, -1.0, 0.0, bounds.w))
        && reaches(box, vec4(0.0, 0.0, views[view].far_over_near, -1.0))
        && (clamps || reaches(box, vec4(0.0, 0.0, -1.0, 1.0)));
}

bool is_behind_pyramid(Box box) {
    vec3 low = vec3(1e30), high = vec3(-1e30);
    [[unroll]] for (int corner = 0; corner < 8; corner++) {
        vec4 at = box.centre + box.half_axes * (vec3(corner & 1, corner >> 1 & 1, corner >> 2) * 2.0 - 1.0);
        low = min(low, at.xyz / at.w);
        high = max(high, at.xyz / at.w);
    }
    // The margins cover the snapping of vertices and the rounding of depth.
    vec4 bounds = vec4(sample_bounds(pyramid_view));
    vec2 from = max(floor(low.xy + 0.9), bounds.xy), to = min(ceil(high.xy - 0.9), bounds.zw);
    float nearest = high.z * 1.0001;
    if (reaches(box, vec4(0.0, 0.0, 1.0, -1.0)) || !all(lessThanEqual(from, to))) {
        return false;
    }

    // At this level the box spans at most four texels each way.
    ivec2 first = ivec2(from - bounds.xy) >> 2, last = ivec2(to - bounds.xy) >> 2;
    int level = findMSB(max(last.x - first.x, last.y - first.y) / 3) + 1;
    first >>= level;
    last >>= level;
    ivec2 size = pyramid_size(views[pyramid_view].rect.zw);
    float farthest = 1.0;
    for (int y = first.y; y <= last.y && farthest > nearest; y++) {
        int row = pyramid_index(size, level, ivec2(0, y));
        [[unroll]] for (int x = 0; x < 4; x++) {
            farthest = min(farthest, texelFetch(depth_pyramid, row + min(first.x + x, last.x)).x);
        }
    }
    return farthest > nearest;
}

const uint OUTSIDE = 0u;
const uint OCCLUDED = 1u;
const uint VISIBLE = 2u;

// Tests a box of the instance's mesh.
uint test_box(Instance instance, uint view, vec3 centre, vec3 half_size) {
    if (!batch.culling) {
        return VISIBLE;
    }
    uint culling_view = view + batch.culling_view;
    if (!is_in_frustum(project_box(instance, culling_view, centre, half_size), culling_view)) {
        return OUTSIDE;
    }
    bool occluded = pyramid_view != NO_VIEW
        && is_behind_pyramid(project_box(instance, pyramid_view, centre, half_size));
    return occluded ? OCCLUDED : VISIBLE;
}

// The error, in the mesh's own units, that is too small to see anywhere on a sphere of the mesh. A negative radius
// gives the largest error that any point of the sphere allows. A sphere never allows more than a sphere inside it does,
// which keeps a cut free of cracks.
float allowed_error(Instance instance, uint view, vec4 sphere) {
    view += batch.culling_view;
    vec3 size = abs(instance.scale);
    float stretch = max(max(size.x, size.y), max(size.z, 1e-20));
    vec3 centre = relative_point(instance, view, sphere.xyz);
    // The second term is for what lies beside or behind the camera, when culling is off.
    precise float depth = max(to_sample_space(view, centre).w, 0.25 * length(centre)) - sphere.w * stretch;
    precise float allowed = views[view].allowed_error * (is_orthographic(view) ? 1.0 : max(depth, 0.0)) / stretch;
    return allowed;
}

// Triangles or meshlets that follow each other in the geometry.
struct Run {
    uint first;
    uint count;
};

const Run NOTHING = Run(0u, 0u);

// Atomics on one address wait for each other, so a workgroup adds up what it needs and asks once. It does so in two
// rounds: for jobs, and then for packets. All of its threads must call `begin_rounds` and `reserve`.
const uint ROUND_COUNTS = 3u;
shared uint group_counts[2u * ROUND_COUNTS];

void begin_rounds() {
    if (gl_LocalInvocationIndex < 2u * ROUND_COUNTS) {
        group_counts[gl_LocalInvocationIndex] = 0u;
    }
    barrier();
}

// As `atomicAdd` on three `counts`. The places must be the same in every thread.
uvec3 reserve(uint round, uvec3 places, uvec3 amounts) {
    uint first = round * ROUND_COUNTS, thread = gl_LocalInvocationIndex;
    uvec3 within = uvec3(0u);
    [[unroll]] for (uint i = 0u; i < ROUND_COUNTS; i++) {
        if (amounts[i] != 0u) within[i] = atomicAdd(group_counts[first + i], amounts[i]);
    }
    barrier();
    if (thread < ROUND_COUNTS && group_counts[first + thread] != 0u) {
        uint place = thread == 0u ? places.x : thread == 1u ? places.y : places.z;
        group_counts[first + thread] = atomicAdd(counts[place], group_counts[first + thread]);
    }
    barrier();
    return within + uvec3(group_counts[first], group_counts[first + 1u], group_counts[first + 2u]);
}

// The second round.
void draw(uint instance, uint view, Run triangles) {
    uint needed = divide_up(triangles.count, PACKET_TRIANGLES);
    uint first = reserve(1u, uvec3(PACKET_COUNT + phase, TRIANGLE_COUNT, 0u), uvec3(needed, triangles.count, 0u)).x;
    uint base = first_packet(phase);
    uint end = needed == 0u ? first : min(first + needed, batch.packet_capacity - base);
    for (uint packet = first; packet < end; packet++) {
        uint done = (packet - first) * PACKET_TRIANGLES;
        uint count = min(triangles.count - done, PACKET_TRIANGLES);
        packets[base + packet] = encode_packet(Packet(instance, view, triangles.first + done, count));
    }
    grow_dispatch(SMALL_PASS, phase, first, end, GROUP_SIZE / PACKET_TRIANGLES);
}

// When a list is full, an instance that loses any meshlet is drawn whole at its coarsest LOD, for which room is
// reserved. Returns true for the one thread that must draw it.
bool claim_fallback(uint instance, uint view) {
    uint index = view * batch.instance_count + instance, bit = 1u << index % 32u;
    return (atomicOr(fallbacks[index / 32u], bit) & bit) == 0u;
}

// Writes the jobs that were reserved from `first` on. False if not all of them fit.
bool queue_meshlets(uint job_phase, uint first, uint instance, uint view, Run meshlets) {
    uint needed = divide_up(meshlets.count, JOB_MESHLETS);
    uint end = min(first + needed, batch.meshlet_capacity);
    for (uint job = first; job < end; job++) {
        uint done = (job - first) * JOB_MESHLETS;
        uint count = min(meshlets.count - done, JOB_MESHLETS);
        Packet members = Packet(instance, view, meshlets.first + done * MESHLET_TEXELS, count);
        jobs[job_phase * batch.meshlet_capacity + job] = encode_packet(members);
    }
    grow_dispatch(MESHLETS_PASS, job_phase, first, end, GROUP_SIZE / JOB_MESHLETS);
    return needed == 0u || first + needed == end;
}
