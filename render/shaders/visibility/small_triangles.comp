// One thread for each triangle of each packet. It culls, rasterises small triangles, and lists the rest for later
// passes.
#include "scene/faces.glsl"
#include "visibility/dispatch.glsl"
#include "visibility/target.glsl"
layout(local_size_x = GROUP_SIZE) in;

// Some block has faces with different materials.
layout(constant_id = 2) const bool PAINTED_FACES = false;

const uint MOST_SLICES = 2048u;
const uint GROUP_PACKETS = GROUP_SIZE / PACKET_TRIANGLES;

// What the triangles of one packet leave to later passes.
struct Listing {
    uint marks;
    // The pass for the low half of the marks.
    uint pass;
    uint tiles;
    uint first_slice;
    uint slice_count;
};
shared Listing listings[GROUP_PACKETS];

bool is_outside(Triangle t, uint view) {
    vec4 bounds = vec4(sample_bounds(view)) + vec4(-1.0, -1.0, 1.0, 1.0);
    mat4x3 p = transpose(mat3x4(t.a.projected, t.b.projected, t.c.projected));
    return all(lessThan(p[0], bounds.x * p[3])) || all(greaterThan(p[0], bounds.z * p[3]))
        || all(lessThan(p[1], bounds.y * p[3])) || all(greaterThan(p[1], bounds.w * p[3]))
        || all(greaterThan(p[2], nearest_kept_depth(view) * p[3]));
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
            float depth = clamp(depth_on(plane, at), depths.x, depths.y);
            uvec2 word = visibility_word(depth, error, triangle);
            list_if_tied(first_pixel + at, word, write_sample(first_pixel + at, depth, nearest_kept, word));
        }
    }
}

// Clipping moves edges, so only a triangle that needs none gets the same pixels from both rasterisers.
bool needs_no_clipping(Triangle t, uint view) {
    ivec4 room = (sample_bounds(view) + batch.hybrid_margin * ivec4(-1, -1, 1, 1)) * SUBPIXELS;
    return is_snapped(t) && all(greaterThanEqual(min(min(t.a.at, t.b.at), t.c.at), room.xy))
        && all(lessThanEqual(max(max(t.a.at, t.b.at), t.c.at), room.zw));
}

void draw_or_mark(uint packet_index, uint member, uint listing) {
    Packet packet = load_packet(packet_index);
    if (member >= packet.triangle_count) {
        return;
    }
    uint view = view_of(packet);
    Instance instance = load_instance(packet.instance);
    uint address = packet.first_triangle + member;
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
    bool has_alpha = has_flag(instance, MASKED | BLENDED);
    bool must_draw = has_alpha || batch.division == HARDWARE;
    if (!must_draw && is_snapped(t) && max(span.x, span.y) < batch.small_size) {
        rasterise(t, area > 0.0 ? 1 : -1, samples, view, packet_index * PACKET_TRIANGLES + member);
    } else if (must_draw || (batch.division == HYBRID && needs_no_clipping(t, view))) {
        bool blends = has_flag(instance, BLENDED) && batch.blend_layers > 0u;
        atomicMax(listings[listing].pass, blends ? BLENDED_PASS : has_alpha ? MASKED_PASS : HARDWARE_PASS);
        atomicOr(listings[listing].marks, 1u << member);
    } else {
        ivec2 tiles = tiles_over(samples);
        atomicAdd(listings[listing].tiles, uint(tiles.x * tiles.y));
        atomicOr(listings[listing].marks, 1u << (PACKET_TRIANGLES + member));
    }
}

// A packet enters each list once, so a list cannot be longer than the packets.
void list_for_drawing(uint packet, uint pass) {
    // Blended triangles are drawn once, after both phases.
    uint own_phase = pass == BLENDED_PASS ? 0u : phase, slot = 2u * pass + own_phase;
    uint entry = atomicAdd(counts[LISTED_COUNT + slot], 1u);
    packet_lists[pass * batch.packet_capacity + first_listed(pass, own_phase) + entry] = packet;
    atomicAdd(arguments[slot][0], 3u * PACKET_TRIANGLES);
    if (entry == 0u) arguments[slot][1] = 1u;
}

// When the spare slices run out, one workgroup draws all of a packet. That is slower, and gives the same picture.
uint slices_for(uint tiles) {
    uint spare = min(divide_up(tiles, batch.slice_tiles), MOST_SLICES) - 1u;
    if (spare > 0u && atomicAdd(counts[SPARE_SLICE_COUNT], spare) + spare > batch.spare_slices) {
        atomicAdd(counts[SPARE_SLICE_COUNT], -spare);
        spare = 0u;
    }
    return 1u + spare;
}

void list_packet(uint packet, uint listing) {
    uint marks = listings[listing].marks;
    packet_marks[packet] = marks;
    if ((marks & 0xffffu) != 0u) {
        list_for_drawing(packet, listings[listing].pass);
    }
    if (marks >> PACKET_TRIANGLES != 0u) {
        uint count = slices_for(listings[listing].tiles);
        uint first = atomicAdd(counts[LISTED_COUNT + 2u * LARGE_PASS + phase], count);
        grow_dispatch(LARGE_PASS, phase, first, first + count, 1u);
        listings[listing].first_slice = first_listed(LARGE_PASS, phase) + first;
        listings[listing].slice_count = count;
    }
}

void main() {
    uint listing = gl_LocalInvocationIndex / PACKET_TRIANGLES, member = gl_LocalInvocationIndex % PACKET_TRIANGLES;
    if (member == 0u) listings[listing] = Listing(0u, 0u, 0u, 0u, 0u);
    barrier();
    uint entry = entry_in_pass(GROUP_INDEX) * GROUP_PACKETS + listing, packet = first_packet(phase) + entry;
    if (entry < packet_count(phase)) {
        draw_or_mark(packet, member, listing);
    }
    barrier();
    // A second round draws from the lists of the first.
    if (member == 0u && !names_triangles && listings[listing].marks != 0u) {
        list_packet(packet, listing);
    }
    barrier();
    uint first = listings[listing].first_slice, count = listings[listing].slice_count;
    for (uint slice = member; slice < count; slice += PACKET_TRIANGLES) {
        slices[first + slice] = uvec2(packet, slice | count << 16);
    }
}
