// One thread for each queued cluster. It is in the cut if its own error is too small to see and its parent's is not.
#include "visibility/cull.glsl"

void main() {
    uint job_index = THREAD_INDEX / JOB_CLUSTERS, member = THREAD_INDEX % JOB_CLUSTERS;
    if (job_index >= job_count(phase)) {
        return;
    }
    Packet job = decode_packet(jobs[phase * batch.detail_capacity + job_index]);
    if (member >= job.triangle_count) {
        return;
    }
    Instance instance = load_instance(job.instance);
    uint cluster = job.first_triangle + member * CLUSTER_TEXELS;
    // Its error, its parent's error, its first triangle and their number.
    uvec4 record = geometry_words(cluster + 3u);
    if (uintBitsToFloat(record.x) > allowed_error(instance, job.view, geometry_floats(cluster + 1u))
        || uintBitsToFloat(record.y) <= allowed_error(instance, job.view, geometry_floats(cluster + 2u))) {
        return;
    }

    vec4 bounds = geometry_floats(cluster);
    uint verdict = test_box(instance, job.view, bounds.xyz, bounds.www);
    uvec2 triangles = uvec2(record.z, 0u);
    bool fits = true;
    if (verdict == HIDDEN && defers) {
        fits = queue_clusters(phase + 1u, job.instance, job.view, cluster, 1u);
    } else if (verdict == VISIBLE) {
        uint needed = packets_for(record.w);
        fits = atomicAdd(counters.detail_packets, needed) + needed <= batch.detail_capacity;
        triangles.y = fits ? record.w : 0u;
    }
    if (!fits && claims_rescue(job.instance, job.view)) {
        triangles = geometry_words(instance.mesh + 2u).xy;
    }
    if (triangles.y > 0u) {
        draw(job.instance, job.view, triangles.x, triangles.y);
    }
}
