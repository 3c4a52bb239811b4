// Feeds a list of packets to the fixed-function rasteriser. Triangles that are not marked collapse.
#define WORK_ACCESS readonly
#include "visibility/triangle.glsl"

// The triangle, its view and its material.
layout(location = 0) flat out uvec3 ids;
// Texture coordinates, vertex alpha, and depth for an orthographic view. For an instance that is cut by the metre, the
// first three are the position in the mesh.
layout(location = 1) out vec4 attributes;
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[4]; };

void main() {
    uint triangle = uint(gl_VertexIndex) / 3u;
    uint member = triangle % PACKET_TRIANGLES;
    uint packet_index = listed_packet(drawn_pass, phase, entry_in_pass(triangle / PACKET_TRIANGLES));
    bool is_marked = (packet_marks[packet_index] >> member & 1u) != 0u;
    Packet packet = load_packet(packet_index);
    Instance instance = load_instance(packet.instance);
    uint view = view_of(packet);
    uint vertex = geometry_words(packet.first_triangle + (is_marked ? member : 0u))[is_marked ? gl_VertexIndex % 3 : 0];
    Corner corner = project_corner(instance, view, vertex);

    // Clipping moves an edge slightly, so the margin keeps it from any that a small triangle in the picture shares.
    vec4 p = corner.projected;
    p.xy = corner.snapped ? vec2(corner.at) / float(SUBPIXELS) * p.w : p.xy;
    vec4 bounds = vec4(sample_bounds(view) + ivec4(-margin, -margin, margin, margin)) * p.w;
    vec4 distances = vec4(p.xy - bounds.xy, bounds.zw - p.xy);
    gl_ClipDistance = float[](distances.x, distances.y, distances.z, distances.w);

    vec2 half_viewport = vec2(batch.target_size + 2 * margin) * 0.5;
    vec2 shift = vec2(middle_pixel(view) + margin) + 0.5 - half_viewport;
    gl_Position = vec4((p.xy + shift * p.w) / half_viewport, is_orthographic(view) ? 0.5 : p.z, p.w);

    uvec4 vertex_words = geometry_words(vertex + 1u);
    ids = uvec3(packet_index * PACKET_TRIANGLES + member, view, instance.material);
    attributes = vec4(uintBitsToFloat(vertex_words.xy), unpackUnorm4x8(vertex_words.w).a, p.z);
    if (CUTS_BY_THE_METRE && has_flag(instance, CUT_BY_THE_METRE)) attributes.xyz = geometry_floats(vertex).xyz;
}
