// Some workgroups for each listed packet, and many for a huge one, walk its marked triangles tile by tile.
// Nothing is clipped: an edge with an end that cannot be snapped is taken from homogeneous coordinates instead.
#include "visibility/target.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform Push { uint list; };

// Within a tile of this size an edge function changes by less than 2^30.
const int TILE = 32;
const int COLUMNS = int(gl_WorkGroupSize.x);
const int ROW_STEPS = TILE / COLUMNS;

// Not negative inside: dot(inward, sample) + offset.
struct Edge {
    ivec2 inward;
    int64_t offset;
};

vec3 homogeneous(Corner corner) {
    return corner.snapped ? vec3(vec2(corner.at) / float(SUBPIXELS), 1.0) : corner.projected.xyw;
}

// The triangle across the edge gets exactly the negation, since each step here is odd under a swap of p and q.
Edge edge_between(Corner p, Corner q, int orientation) {
    ivec2 inward = ivec2(p.at.y - q.at.y, q.at.x - p.at.x);
    int64_t offset = int64_t(p.at.x) * int64_t(q.at.y) - int64_t(p.at.y) * int64_t(q.at.x);
    if (!p.snapped || !q.snapped) {
        vec3 line = exact_cross(homogeneous(p), homogeneous(q));
        line *= 4194304.0 / max(max(abs(line.x), abs(line.y)), max(abs(line.z) * 1e-9, 1e-30));
        inward = ivec2(roundEven(line.xy));
        offset = int64_t(line.z * float(SUBPIXELS));
    }
    inward *= orientation;
    return Edge(inward, (offset * int64_t(orientation) + int64_t(fill_rule_bias(inward))) >> SUBPIXEL_BITS);
}

int edge_at(Edge edge, ivec2 at) {
    int64_t value = edge.offset + int64_t(edge.inward.x) * int64_t(at.x) + int64_t(edge.inward.y) * int64_t(at.y);
    return int(clamp(value, int64_t(-(1 << 30)), int64_t(1 << 30)));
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

void rasterise(Triangle t, uint view, uint triangle) {
    ivec4 samples = covered_samples(t, view);
    ivec2 tiles = (samples.zw - samples.xy) / TILE + 1;
    int orientation = winding(t) > 0.0 ? 1 : -1;
    Edge ab = edge_between(t.a, t.b, orientation);
    Edge bc = edge_between(t.b, t.c, orientation);
    Edge ca = edge_between(t.c, t.a, orientation);
    ivec3 dx = ivec3(ab.inward.x, bc.inward.x, ca.inward.x), dy = ivec3(ab.inward.y, bc.inward.y, ca.inward.y);
    ivec3 greatest_rise = (max(dx, 0) + max(dy, 0)) * (TILE - 1);
    vec3 plane = depth_plane(t, samples.xy);
    float nearest_kept = nearest_kept_depth(view);
    ivec2 middle = middle_pixel(view);

    int slices = int(gl_NumWorkGroups.z / packet_shares(list));
    for (int tile = int(gl_WorkGroupID.z / packet_shares(list)); tile < tiles.x * tiles.y; tile += slices) {
        ivec2 corner = samples.xy + TILE * ivec2(tile % tiles.x, tile / tiles.x);
        ivec3 at_corner = ivec3(edge_at(ab, corner), edge_at(bc, corner), edge_at(ca, corner));
        if (any(lessThan(at_corner + greatest_rise, ivec3(0)))) {
            continue;
        }
        ivec2 last = min(samples.zw - corner, TILE - 1);
        for (int y = int(gl_LocalInvocationID.y); y <= last.y; y += int(gl_WorkGroupSize.y)) {
            // All of a row is written before any of it is looked at, so that a GPU waits for memory only once.
            uvec2 words[ROW_STEPS], found[ROW_STEPS];
            [[unroll]] for (int step = 0; step < ROW_STEPS; step++) {
                int x = int(gl_LocalInvocationID.x) + step * COLUMNS;
                ivec2 at = corner + ivec2(x, y);
                ivec3 edges = at_corner + dx * x + dy * y;
                float depth = dot(plane, vec3(at - samples.xy, 1.0));
                words[step] = visibility_word(depth, depth_error(view, depth, plane.xy), triangle);
                found[step] = uvec2(0u);
                if (x <= last.x && (edges.x | edges.y | edges.z) >= 0) {
                    found[step] = write_sample(middle + at, depth, nearest_kept, words[step]);
                }
            }
            [[unroll]] for (int step = 0; step < ROW_STEPS; step++) {
                ivec2 at = corner + ivec2(int(gl_LocalInvocationID.x) + step * COLUMNS, y);
                list_if_tied(middle + at, words[step], found[step]);
            }
        }
    }
}

void main() {
    if (GROUP_INDEX >= counters.end_listed[list] - counters.first_listed[list]) {
        return;
    }
    uint packet_index = listed_packet(list, GROUP_INDEX);
    uint share = 0xffffu / ((1u << packet_shares(list)) - 1u) << gl_WorkGroupID.z % packet_shares(list);
    uint marks = packet_marks[packet_index] >> marks_shift(list) & share;
    if (marks == 0u) {
        return;
    }
    Packet packet = load_packet(packet_index);
    Instance instance = load_instance(packet.instance);
    uint view = view_of(packet);
    for (; marks != 0u; marks &= marks - 1u) {
        uint member = findLSB(marks);
        Triangle t = project_triangle(instance, view, packet.first_triangle + member);
        rasterise(t, view, packet_index * PACKET_TRIANGLES + member);
    }
}
