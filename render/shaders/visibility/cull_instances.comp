// One thread for each instance in each view. A small mesh is drawn whole. A large one queues the meshlets of every LOD
// that might be selected at its distance.
#include "scene/entity_set.glsl"
#include "visibility/cull.glsl"

layout(binding = auto) uniform usamplerBuffer hidden_entities;
layout(binding = auto) uniform usamplerBuffer scene_movers;
layout(binding = auto, std430) buffer DeferredInstances { uint deferred_instances[]; };

const uint STILL_CASTERS = 1u;
const uint MOVERS = 2u;

Run candidate_meshlets(Instance instance, uint view, uint levels, vec4 lod_bounds) {
    float least = allowed_error(instance, view, lod_bounds);
    float most = allowed_error(instance, view, vec4(lod_bounds.xyz, -lod_bounds.w));
    uint first = ~0u, end = 0u;
    for (uint level = 0u; level < levels; level++) {
        // Its least error, its greatest parent error, and where its meshlets begin and end.
        uvec4 record = geometry_words(instance.mesh + MESH_HEADER_TEXELS + level);
        if (uintBitsToFloat(record.x) <= most && uintBitsToFloat(record.y) > least) {
            first = min(first, record.z);
            end = record.w;
        }
    }
    return Run(first, end > first ? (end - first) / MESHLET_TEXELS : 0u);
}

// Gives the mesh's coarsest triangles if it is visible, and its candidates if it has meshlets.
uint test_instance(uint index, uint view, inout Run coarsest, inout Run meshlets, inout bool is_whole) {
    Instance instance = load_instance(index);
    if (instance.mesh == 0u || (batch.casters_only && !has_flag(instance, CASTS_SHADOWS))
        || (batch.casters == STILL_CASTERS && has_flag(instance, MOVING))
        || is_in_set(hidden_entities, instance.entity_slot)) {
        return OUTSIDE;
    }
    vec4 lod_bounds = geometry_floats(instance.mesh);
    vec3 half_size = geometry_floats(instance.mesh + 1u).xyz;
    // The first of its coarsest triangles, their number, and the number of levels.
    uvec3 contents = geometry_words(instance.mesh + 2u).xyz;
    uint result = test_box(instance, view, lod_bounds.xyz, half_size);
    if (result == VISIBLE) {
        coarsest = Run(contents.x, contents.y);
        is_whole = contents.z == 0u;
        if (!is_whole) meshlets = candidate_meshlets(instance, view, contents.z, lod_bounds);
    }
    return result;
}

void main() {
    begin_rounds();
    uint index = THREAD_INDEX, view = gl_WorkGroupID.z;
    Run coarsest = NOTHING, meshlets = NOTHING;
    bool is_whole = false, is_deferred = false;
    if (index < (phase == 0u ? batch.candidates : counts[DEFERRED_COUNT])) {
        if (phase != 0u) {
            index = deferred_instances[index];
        } else if (batch.casters == MOVERS) {
            index = texelFetch(scene_movers, int(index)).x;
        }
        is_deferred = test_instance(index, view, coarsest, meshlets, is_whole) == OCCLUDED && defers;
    }

    uvec3 amounts = uvec3(divide_up(meshlets.count, JOB_MESHLETS), is_deferred, meshlets.count);
    uvec3 first = reserve(0u, uvec3(JOB_COUNT + phase, DEFERRED_COUNT, CANDIDATE_COUNT), amounts);
    if (is_deferred) {
        deferred_instances[first.y] = index;
        grow_dispatch(INSTANCES_PASS, 1u, first.y, first.y + 1u, GROUP_SIZE);
    }
    if (!queue_meshlets(phase, first.x, index, view, meshlets)) {
        is_whole = claim_fallback(index, view);
    }
    draw(index, view, Run(coarsest.first, is_whole ? coarsest.count : 0u));
}
