// One thread for each queued meshlet. It is in the cut if its own error is too small to see and its parent's is not.
#include "visibility/cull.glsl"

void main() {
    uint job_index = THREAD_INDEX / JOB_MESHLETS, member = THREAD_INDEX % JOB_MESHLETS;
    if (job_index >= job_count(phase)) {
        return;
    }
    Packet job = decode_packet(jobs[phase * batch.meshlet_capacity + job_index]);
    if (member >= job.triangle_count) {
        return;
    }
    Instance instance = load_instance(job.instance);
    uint meshlet = job.first_triangle + member * MESHLET_TEXELS;
    // Its error, its parent's error, its first triangle and their number.
    uvec4 record = geometry_words(meshlet + 3u);
    if (uintBitsToFloat(record.x) > allowed_error(instance, job.view, geometry_floats(meshlet + 1u))
        || uintBitsToFloat(record.y) <= allowed_error(instance, job.view, geometry_floats(meshlet + 2u))) {
        return;
    }

    vec4 bounds = geometry_floats(meshlet);
    uint result = test_box(instance, job.view, bounds.xyz, bounds.www);
    uvec2 triangles = uvec2(record.z, 0u);
    bool fits = true;
    if (result == OCCLUDED && defers) {
        fits = queue_meshlets(phase + 1u, job.instance, job.view, meshlet, 1u);
    } else if (result == VISIBLE) {
        uint needed = packets_for(record.w);
        fits = atomicAdd(counters.meshlet_packets, needed) + needed <= batch.meshlet_capacity;
        triangles.y = fits ? record.w : 0u;
    }
    if (!fits && claim_fallback(job.instance, job.view)) {
        triangles = geometry_words(instance.mesh + 2u).xy;
    }
    if (triangles.y > 0u) {
        draw(job.instance, job.view, triangles.x, triangles.y);
    }
}
