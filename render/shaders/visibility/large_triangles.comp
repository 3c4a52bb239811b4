// One workgroup for each slice of a listed packet. It sets up the marked triangles, and draws its share of their tiles.
// Nothing is clipped: an edge with an end that cannot be snapped is taken from homogeneous coordinates instead.
#include "visibility/target.glsl"
layout(local_size_x = TILE, local_size_y = 4) in;

const int ROWS = int(gl_WorkGroupSize.y);
const int STEPS = TILE / ROWS;
// Within a tile an edge function changes by less than half of this.
const float FAR_FROM_EDGE = exp2(29.0);

// Not negative inside: dot(inward, sample) + offset. That needs more than 32 bits, but only far from the edge, where a
// rough value tells the side. So the offset is kept twice: its low bits exactly, and all of it roughly.
struct Edge {
    ivec2 inward;
    int low_bits;
    float rough;
};

// A triangle's three edges, side by side, and its depth plane from the first of its samples.
struct Setup {
    ivec3 dx;
    ivec3 dy;
    ivec3 low_bits;
    vec3 rough;
    vec3 plane;
    ivec4 samples;
};
shared Setup setups[PACKET_TRIANGLES];

vec3 homogeneous(Corner corner) {
    return corner.snapped ? vec3(vec2(corner.at) / float(SUBPIXELS), 1.0) : corner.projected.xyw;
}

int wrapping_dot(ivec2 a, ivec2 b) {
    return a.x * b.x + a.y * b.y;
}

// The offset is (bias - dot(inward, p)) >> SUBPIXEL_BITS, in parts of which only the smallest needs shifting.
Edge snapped_edge(ivec2 p, ivec2 q, int orientation) {
    ivec2 inward = ivec2(p.y - q.y, q.x - p.x) * orientation, fraction = p & (SUBPIXELS - 1);
    int whole = wrapping_dot(inward, p >> SUBPIXEL_BITS) + wrapping_dot(inward >> SUBPIXEL_BITS, fraction);
    int rest = (fill_rule_bias(inward) - wrapping_dot(inward & (SUBPIXELS - 1), fraction)) >> SUBPIXEL_BITS;
    return Edge(inward, rest - whole, -dot(vec2(inward), vec2(p)) / float(SUBPIXELS));
}

// The triangle across the edge gets exactly the negation, since each step here is odd under a swap of p and q.
Edge homogeneous_edge(vec3 p, vec3 q, int orientation) {
    vec3 line = exact_cross(p, q);
    line *= 4194304.0 / max(max(abs(line.x), abs(line.y)), max(abs(line.z) * 1e-9, 1e-30));
    ivec2 inward = ivec2(roundEven(line.xy)) * orientation;
    precise float offset = trunc(clamp(line.z, -exp2(40.0), exp2(40.0)) * float(SUBPIXELS * orientation)) * exp2(-8.0);
    precise float high = floor(offset * exp2(-16.0)), low = floor(offset) - high * exp2(16.0);
    int bias = offset == floor(offset) ? fill_rule_bias(inward) : 0;
    return Edge(inward, (int(high) << 16) + int(low) + bias, offset);
}

Edge edge_between(Corner p, Corner q, int orientation) {
    if (p.snapped && q.snapped) {
        return snapped_edge(p.at, q.at, orientation);
    }
    return homogeneous_edge(homogeneous(p), homogeneous(q), orientation);
}

ivec3 edges_at(Setup setup, ivec2 at) {
    vec3 rough = setup.rough + vec3(setup.dx) * float(at.x) + vec3(setup.dy) * float(at.y);
    ivec3 exact = setup.low_bits + setup.dx * at.x + setup.dy * at.y;
    return mix(ivec3(clamp(rough, -FAR_FROM_EDGE, FAR_FROM_EDGE)), exact, lessThan(abs(rough), vec3(FAR_FROM_EDGE)));
}

vec3 depth_plane(Triangle t, ivec2 origin) {
    if (is_snapped(t)) {
        return snapped_depth_plane(t, origin);
    }
    vec4 a = t.a.projected, b = t.b.projected, c = t.c.projected;
    vec3 normal = homogeneous_normal(t);
    vec3 plane = (a.z * normal + (b.z - a.z) * cross(c.xyw, a.xyw) + (c.z - a.z) * cross(a.xyw, b.xyw)) / dot(a.xyw, normal);
    return vec3(plane.xy, dot(plane, vec3(origin, 1.0)));
}

Setup set_up(Triangle t, uint view) {
    int orientation = winding(t) > 0.0 ? 1 : -1;
    Edge ab = edge_between(t.a, t.b, orientation);
    Edge bc = edge_between(t.b, t.c, orientation);
    Edge ca = edge_between(t.c, t.a, orientation);
    ivec4 samples = covered_samples(t, view);
    return Setup(ivec3(ab.inward.x, bc.inward.x, ca.inward.x), ivec3(ab.inward.y, bc.inward.y, ca.inward.y),
                 ivec3(ab.low_bits, bc.low_bits, ca.low_bits), vec3(ab.rough, bc.rough, ca.rough),
                 depth_plane(t, samples.xy), samples);
}

// Draws every `stride`th tile from `tile` on. Returns the next one, counted from the end of this triangle's tiles.
int rasterise(Setup setup, uint view, uint triangle, int tile, int stride) {
    ivec2 tiles = tiles_over(setup.samples), own = ivec2(gl_LocalInvocationID.xy);
    ivec3 greatest_rise = (max(setup.dx, 0) + max(setup.dy, 0)) * (TILE - 1);
    ivec3 own_rise = setup.dx * own.x + setup.dy * own.y;
    float nearest_kept = nearest_kept_depth(view);
    ivec2 middle = middle_pixel(view);

    int count = tiles.x * tiles.y;
    while (tile < count) {
        // Lavapipe skips no branch, but it does leave loops. So untouched tiles are passed over in a loop of their own.
        ivec2 corner = ivec2(0);
        ivec3 at_corner = ivec3(0);
        bool is_touched = false;
        do {
            int row = int(uint(tile) / uint(tiles.x));
            corner = setup.samples.xy + TILE * ivec2(tile - row * tiles.x, row);
            at_corner = edges_at(setup, corner);
            is_touched = all(greaterThanEqual(at_corner + greatest_rise, ivec3(0)));
            tile += stride;
        } while (!is_touched && tile < count);
        // All of a tile is written before any of it is looked at, so that a GPU waits for memory only once.
        if (is_touched) {
            uvec2 words[STEPS], found[STEPS];
            [[unroll]] for (int step = 0; step < STEPS; step++) {
                ivec2 at = corner + own + ivec2(0, step * ROWS);
                ivec3 edges = at_corner + own_rise + setup.dy * (step * ROWS);
                float depth = depth_on(setup.plane, at - setup.samples.xy);
                words[step] = visibility_word(depth, depth_error(view, depth, setup.plane.xy), triangle);
                found[step] = uvec2(0u);
                if (all(lessThanEqual(at, setup.samples.zw)) && (edges.x | edges.y | edges.z) >= 0) {
                    found[step] = write_sample(middle + at, depth, nearest_kept, words[step]);
                }
            }
            [[unroll]] for (int step = 0; step < STEPS; step++) {
                list_if_tied(middle + corner + own + ivec2(0, step * ROWS), words[step], found[step]);
            }
        }
    }
    return tile - count;
}

void main() {
    uint marks = 0u, packet_index = 0u, view = 0u, share = 0u;
    uint entry = entry_in_pass(GROUP_INDEX);
    if (entry < counts[LISTED_COUNT + 2u * LARGE_PASS + phase]) {
        uvec2 slice = slices[first_listed(LARGE_PASS, phase) + entry];
        packet_index = slice.x;
        share = slice.y;
        marks = packet_marks[packet_index] >> PACKET_TRIANGLES;
        Packet packet = load_packet(packet_index);
        view = view_of(packet);
        uint member = gl_LocalInvocationIndex;
        if (member < PACKET_TRIANGLES && (marks >> member & 1u) != 0u) {
            Triangle t = project_triangle(load_instance(packet.instance), view, packet.first_triangle + member);
            setups[member] = set_up(t, view);
        }
    }
    barrier();
    for (int tile = int(share & 0xffffu); marks != 0u; marks &= marks - 1u) {
        uint member = findLSB(marks);
        tile = rasterise(setups[member], view, packet_index * PACKET_TRIANGLES + member, tile, int(share >> 16));
    }
}
