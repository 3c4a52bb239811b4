// Projecting a triangle. Vertices snap to 1/256 of a pixel and edges follow the top-left rule, as in hardware, so
// triangles meet without gaps whichever rasteriser draws each.
#include "scene/view.glsl"
#include "visibility/work.glsl"

layout(binding = auto) uniform usamplerBuffer visibility_packets;

// The target is a shadow atlas, not a visibility buffer.
layout(constant_id = 0) const bool DEPTH_ONLY = false;

// `RasterPush` in src/visibility/batch.rs.
layout(push_constant) uniform Push {
    uint phase;
    // The portable rasteriser's second round. It is no specialisation constant, since Vulkan promises equal depths in
    // both rounds only to one pipeline.
    bool names_triangles;
    // Long passes are made in parts; see part.comp.
    uint part;
    uint parts;
    // For a draw: its list, and how far its viewport reaches beyond the target.
    uint drawn_pass;
    int margin;
};

// Large triangles are drawn in tiles of this many pixels each way.
const int TILE = 16;
const int SUBPIXEL_BITS = 8;
const int SUBPIXELS = 1 << SUBPIXEL_BITS;
// Beyond this many pixels from the middle, a vertex would overflow the fixed-point edge functions.
const float GUARD_BAND = 16384.0;

// The place in its whole pass of a part's workgroup, or of its packet in a draw. Neighbours cost much the same, so
// they are dealt out to the parts in turn.
uint entry_in_pass(uint own) {
    return own * parts + part;
}

struct Corner {
    vec4 projected;
    // False behind the near plane and beyond the guard band. Then `at` and `depth` mean nothing.
    bool snapped;
    ivec2 at;
    float depth;
};

struct Triangle {
    Corner a, b, c;
};

Packet load_packet(uint index) {
    return decode_packet(texelFetch(visibility_packets, int(index)).xy);
}

// The camera is alone in its batch, and a software device reads a fixed view much faster.
layout(constant_id = 1) const bool SINGLE_VIEW = false;
// Some instance is cut by the metre. 2 is in small_triangles.comp.
layout(constant_id = 3) const bool CUTS_BY_THE_METRE = false;

uint view_of(Packet packet) {
    return SINGLE_VIEW ? 0u : packet.view;
}

Corner project_corner(Instance instance, uint view, uint vertex) {
    vec4 projected = to_sample_space(view, relative_point(instance, view, geometry_floats(vertex).xyz));
    precise vec3 divided = projected.xyz * (1.0 / projected.w);
    bool snapped = (projected.z <= projected.w || is_orthographic(view)) && all(lessThan(abs(divided.xy), vec2(GUARD_BAND)));
    return Corner(projected, snapped, ivec2(roundEven(divided.xy * float(SUBPIXELS))), divided.z);
}

Triangle project_triangle(Instance instance, uint view, uint triangle) {
    uvec3 vertices = geometry_words(triangle).xyz;
    return Triangle(project_corner(instance, view, vertices.x), project_corner(instance, view, vertices.y),
                    project_corner(instance, view, vertices.z));
}

bool is_snapped(Triangle t) {
    return t.a.snapped && t.b.snapped && t.c.snapped;
}

// Twice the signed area, in subpixels. Rounding may make a huge sliver's zero, but never flips its sign.
float snapped_area(Triangle t) {
    vec2 ab = vec2(t.b.at - t.a.at), ac = vec2(t.c.at - t.a.at);
    precise float area = ab.x * ac.y - ab.y * ac.x;
    return area;
}

vec3 homogeneous_normal(Triangle t) {
    return cross(t.b.projected.xyw - t.a.projected.xyw, t.c.projected.xyw - t.a.projected.xyw);
}

// Its sign is the winding of the part that lies in front of the camera.
float winding(Triangle t) {
    return is_snapped(t) ? snapped_area(t) : dot(t.a.projected.xyw, homogeneous_normal(t));
}

// The first and last sample that it may cover.
ivec4 covered_samples(Triangle t, uint view) {
    ivec4 bounds = sample_bounds(view);
    ivec2 first = (min(min(t.a.at, t.b.at), t.c.at) + SUBPIXELS - 1) >> SUBPIXEL_BITS;
    ivec2 last = max(max(t.a.at, t.b.at), t.c.at) >> SUBPIXEL_BITS;
    return is_snapped(t) ? ivec4(max(first, bounds.xy), min(last, bounds.zw)) : bounds;
}

ivec2 tiles_over(ivec4 samples) {
    return (samples.zw - samples.xy) / TILE + 1;
}

// The depths below are `precise` and written out, so that compute and fragment shaders give a sample the same one.

// Of a snapped triangle: its change in depth per pixel in x and y, and its depth at the sample `origin`.
vec3 snapped_depth_plane(Triangle t, ivec2 origin) {
    vec2 ab = vec2(t.b.at - t.a.at), ac = vec2(t.c.at - t.a.at), offset = vec2(origin * SUBPIXELS - t.a.at);
    precise vec2 rise = fma(vec2(t.b.depth - t.a.depth), vec2(ac.y, -ac.x), (t.c.depth - t.a.depth) * vec2(-ab.y, ab.x));
    precise vec2 slope = rise * (1.0 / snapped_area(t));
    precise vec3 plane = vec3(slope * float(SUBPIXELS), t.a.depth + fma(slope.x, offset.x, slope.y * offset.y));
    return plane;
}

float depth_on(vec3 plane, ivec2 from_origin) {
    precise float depth = fma(plane.y, float(from_origin.y), plane.x * float(from_origin.x)) + plane.z;
    return depth;
}

// A sample exactly on an edge belongs to the triangle on one side only. `inward` is the edge function's gradient.
int fill_rule_bias(ivec2 inward) {
    return inward.x > 0 || (inward.x == 0 && inward.y > 0) ? 0 : -1;
}
