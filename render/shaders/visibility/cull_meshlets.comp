// One thread for each queued meshlet. It is in the cut if its own error is too small to see and its parent's is not.
#include "visibility/cull.glsl"

// A meshlet that is not in the cut counts as outside.
uint test_meshlet(Packet job, uint meshlet, inout Run triangles) {
    Instance instance = load_instance(job.instance);
    // Its error, its parent's error, its first triangle and their number.
    uvec4 record = geometry_words(meshlet + 3u);
    if (uintBitsToFloat(record.x) > allowed_error(instance, job.view, geometry_floats(meshlet + 1u))
        || uintBitsToFloat(record.y) <= allowed_error(instance, job.view, geometry_floats(meshlet + 2u))) {
        return OUTSIDE;
    }
    vec4 bounds = geometry_floats(meshlet);
    uint result = test_box(instance, job.view, bounds.xyz, bounds.www);
    triangles = Run(record.z, result == VISIBLE ? record.w : 0u);
    return result;
}

void main() {
    begin_rounds();
    uint job_index = THREAD_INDEX / JOB_MESHLETS, member = THREAD_INDEX % JOB_MESHLETS;
    Packet job = Packet(0u, 0u, 0u, 0u);
    if (job_index < min(counts[JOB_COUNT + phase], batch.meshlet_capacity)) {
        job = decode_packet(jobs[phase * batch.meshlet_capacity + job_index]);
    }
    Run triangles = NOTHING;
    Run deferred = Run(job.first_triangle + member * MESHLET_TEXELS, 0u);
    if (member < job.triangle_count) {
        deferred.count = uint(test_meshlet(job, deferred.first, triangles) == OCCLUDED && defers);
    }

    uint needed = divide_up(triangles.count, PACKET_TRIANGLES);
    uvec3 first = reserve(0u, uvec3(JOB_COUNT + 1u, MESHLET_PACKET_COUNT, 0u), uvec3(deferred.count, needed, 0u));
    bool is_queued = queue_meshlets(1u, first.x, job.instance, job.view, deferred);
    if (!is_queued || (needed > 0u && first.y + needed > batch.meshlet_capacity)) {
        uvec2 coarsest = geometry_words(load_instance(job.instance).mesh + 2u).xy;
        triangles = Run(coarsest.x, claim_fallback(job.instance, job.view) ? coarsest.y : 0u);
    }
    draw(job.instance, job.view, triangles);
}
