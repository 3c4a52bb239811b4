// The code that instance culling and meshlet culling share: the tests, and writing packets.
#include "scene/view.glsl"
#include "visibility/work.glsl"
layout(local_size_x = 64) in;

layout(binding = auto, std430) writeonly buffer Packets { uvec2 packets[]; };
// The jobs of phase 0, then those of phase 1. A job has the form of a packet, with meshlets for triangles.
layout(binding = auto, std430) buffer Jobs { uvec2 jobs[]; };
// One bit for each instance in each view: whether it has fallen back to its coarsest LOD.
layout(binding = auto, std430) buffer Fallbacks { uint fallbacks[]; };
// The farthest depth in each square of 4, 8, 16... pixels.
layout(binding = auto) uniform sampler2D depth_pyramid;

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
    float farthest = 1.0;
    for (int y = first.y; y <= last.y && farthest > nearest; y++) {
        for (int x = first.x; x <= last.x; x++) {
            farthest = min(farthest, texelFetch(depth_pyramid, ivec2(x, y), level).x);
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

uint packets_for(uint triangles) {
    return (triangles + PACKET_TRIANGLES - 1u) / PACKET_TRIANGLES;
}

void draw(uint instance, uint view, uint first_triangle, uint count) {
    uint packet = uint(atomicAdd(counters.packets, packUint2x32(uvec2(packets_for(count), count))));
    for (uint done = 0u; done < count && packet < batch.packet_capacity; done += PACKET_TRIANGLES, packet++) {
        packets[packet] = encode_packet(Packet(instance, view, first_triangle + done, min(count - done, PACKET_TRIANGLES)));
        packet_marks[packet] = 0u;
    }
}

// When a list is full, an instance that loses any meshlet is drawn whole at its coarsest LOD, for which room is
// reserved. Returns true for the one thread that must draw it.
bool claim_fallback(uint instance, uint view) {
    uint index = view * batch.instance_count + instance, bit = 1u << index % 32u;
    return (atomicOr(fallbacks[index / 32u], bit) & bit) == 0u;
}

// False if not all the jobs fit.
bool queue_meshlets(uint job_phase, uint instance, uint view, uint first_meshlet, uint count) {
    uvec2 added = uvec2((count + JOB_MESHLETS - 1u) / JOB_MESHLETS, job_phase == phase ? count : 0u);
    uint job = uint(atomicAdd(counters.jobs[job_phase], packUint2x32(added)));
    uint done = 0u;
    for (; done < count && job < batch.meshlet_capacity; done += JOB_MESHLETS, job++) {
        uint first = first_meshlet + done * MESHLET_TEXELS;
        Packet meshlets = Packet(instance, view, first, min(count - done, JOB_MESHLETS));
        jobs[job_phase * batch.meshlet_capacity + job] = encode_packet(meshlets);
    }
    return done >= count;
}
