// One thread for each triangle of each packet. It culls, rasterises small triangles, and lists the rest for later
// passes.
#include "scene/faces.glsl"
#include "visibility/target.glsl"
layout(local_size_x = 64) in;

// Some block has faces with different materials.
layout(constant_id = 2) const bool PAINTED_FACES = false;

const int MEDIUM_SIZE = 128;

bool is_outside(Triangle t, uint view) {
    vec4 bounds = vec4(sample_bounds(view)) + vec4(-1.0, -1.0, 1.0, 1.0);
    mat4x3 p = transpose(mat3x4(t.a.projected, t.b.projected, t.c.projected));
    return all(lessThan(p[0], bounds.x * p[3])) || all(greaterThan(p[0], bounds.z * p[3]))
        || all(lessThan(p[1], bounds.y * p[3])) || all(greaterThan(p[1], bounds.w * p[3]))
        || all(greaterThan(p[2], nearest_kept_depth(view) * p[3]));
}

void add_to_list(uint list, uint triangle) {
    uint packet = triangle / PACKET_TRIANGLES, shift = marks_shift(list);
    uint before = atomicOr(packet_marks[packet], 1u << (triangle % PACKET_TRIANGLES + shift));
    // A packet enters each list once, so a list cannot be longer than the packets.
    if ((before >> shift & 0xffffu) == 0u) {
        packet_lists[list * batch.packet_capacity + atomicAdd(counters.listed[list], 1u)] = packet;
    }
}

void rasterise(Triangle t, int orientation, ivec4 samples, uint view, uint triangle) {
    ivec2 origin = samples.xy * SUBPIXELS;
    ivec3 x = ivec3(t.a.at.x, t.b.at.x, t.c.at.x) - origin.x, y = ivec3(t.a.at.y, t.b.at.y, t.c.at.y) - origin.y;
    ivec3 dx = (y - y.yzx) * orientation, dy = (x.yzx - x) * orientation;
    ivec3 bias = ivec3(fill_rule_bias(ivec2(dx.x, dy.x)), fill_rule_bias(ivec2(dx.y, dy.y)), fill_rule_bias(ivec2(dx.z, dy.z)));
    ivec3 at_origin = (bias - dx * x - dy * y) >> SUBPIXEL_BITS;
    vec3 plane = snapped_depth_plane(t, samples.xy);
    vec2 depths = vec2(min(min(t.a.depth, t.b.depth), t.c.depth), max(max(t.a.depth, t.b.depth), t.c.depth));
    float nearest_kept = nearest_kept_depth(view);
    float error = depth_error(view, depths.y, plane.xy);
    ivec2 first_pixel = middle_pixel(view) + samples.xy, last = samples.zw - samples.xy;

    // One loop, not two, so that threads whose boxes differ in shape stay in step.
    for (ivec2 at = ivec2(0); at.y <= last.y; at = at.x < last.x ? ivec2(at.x + 1, at.y) : ivec2(0, at.y + 1)) {
        ivec3 edges = at_origin + dx * at.x + dy * at.y;
        if ((edges.x | edges.y | edges.z) >= 0) {
            float depth = clamp(dot(plane, vec3(at, 1.0)), depths.x, depths.y);
            uvec2 word = visibility_word(depth, error, triangle);
            list_if_tied(first_pixel + at, word, write_sample(first_pixel + at, depth, nearest_kept, word));
        }
    }
}

void main() {
    uint triangle = counters.first_packet * PACKET_TRIANGLES + THREAD_INDEX;
    if (triangle / PACKET_TRIANGLES >= counters.end_packet) {
        return;
    }
    Packet packet = load_packet(triangle / PACKET_TRIANGLES);
    if (triangle % PACKET_TRIANGLES >= packet.triangle_count) {
        return;
    }
    uint view = view_of(packet);
    Instance instance = load_instance(packet.instance);
    uint address = packet.first_triangle + triangle % PACKET_TRIANGLES;
    if (PAINTED_FACES && instance.faces != 0u && is_left_out(instance, address)) {
        return;
    }
    Triangle t = project_triangle(instance, view, address);

    float area = winding(t);
    float facing = area * views[view].front_sign * mirror_sign(instance);
    bool is_drawn = DEPTH_ONLY || has_flag(instance, TWO_SIDED) ? abs(facing) > 0.0 : facing > 0.0;
    ivec4 samples = covered_samples(t, view);
    if (!is_drawn || any(greaterThan(samples.xy, samples.zw)) || is_outside(t, view)) {
        return;
    }

    ivec2 span = (max(max(t.a.at, t.b.at), t.c.at) - min(min(t.a.at, t.b.at), t.c.at)) >> SUBPIXEL_BITS;
    int size = is_snapped(t) ? max(span.x, span.y) + 1 : int(4.0 * GUARD_BAND);
    if (size <= batch.small_size && !has_flag(instance, MASKED | BLENDED)) {
        rasterise(t, area > 0.0 ? 1 : -1, samples, view, triangle);
    } else {
        ivec2 extent = samples.zw - samples.xy;
        uint list = max(extent.x, extent.y) < MEDIUM_SIZE ? MEDIUM_LIST : HUGE_LIST;
        list = batch.large_in_hardware ? HARDWARE_LIST : list;
        list = has_flag(instance, MASKED | BLENDED) ? MASKED_LIST : list;
        add_to_list(has_flag(instance, BLENDED) && batch.blend_layers > 0u ? BLENDED_LIST : list, triangle);
    }
}
