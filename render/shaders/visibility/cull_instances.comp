// One thread for each instance in each view. A small mesh is drawn whole. A large one queues the meshlets of every LOD
// that might be selected at its distance.
#include "scene/entity_set.glsl"
#include "visibility/cull.glsl"

layout(binding = auto) uniform usamplerBuffer hidden_entities;
layout(binding = auto) uniform usamplerBuffer scene_movers;
layout(binding = auto, std430) buffer DeferredInstances { uint deferred_instances[]; };

const uint STILL_CASTERS = 1u;
const uint MOVERS = 2u;

// False if there was no room.
bool queue_levels(uint index, Instance instance, uint view, uint levels, vec4 lod_bounds) {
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
    uint count = end > first ? (end - first) / MESHLET_TEXELS : 0u;
    return queue_meshlets(phase, index, view, first, count);
}

void main() {
    uint index = THREAD_INDEX, view = gl_WorkGroupID.z;
    if (index >= (phase == 0u ? batch.candidates : counters.deferred_instances)) {
        return;
    }
    if (phase != 0u) {
        index = deferred_instances[index];
    } else if (batch.casters == MOVERS) {
        index = texelFetch(scene_movers, int(index)).x;
    }
    Instance instance = load_instance(index);
    if (instance.mesh == 0u || (batch.casters_only && !has_flag(instance, CASTS_SHADOWS))
        || (batch.casters == STILL_CASTERS && has_flag(instance, MOVING))
        || is_in_set(hidden_entities, instance.entity_slot)) {
        return;
    }

    vec4 lod_bounds = geometry_floats(instance.mesh);
    vec3 half_size = geometry_floats(instance.mesh + 1u).xyz;
    // The first of its coarsest triangles, their number, and the number of levels.
    uvec3 contents = geometry_words(instance.mesh + 2u).xyz;
    uint result = test_box(instance, view, lod_bounds.xyz, half_size);
    if (result == OCCLUDED && defers) {
        deferred_instances[atomicAdd(counters.deferred_instances, 1u)] = index;
    } else if (result == VISIBLE) {
        if (contents.z == 0u
            || (!queue_levels(index, instance, view, contents.z, lod_bounds) && claim_fallback(index, view))) {
            draw(index, view, contents.x, contents.y);
        }
    }
}
