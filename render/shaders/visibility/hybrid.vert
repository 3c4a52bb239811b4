// Feeds large triangles that need no clipping to the fixed-function rasteriser, which finds only their pixels. Their
// depths come from the same plane as in large_triangles.comp. Triangles that are not marked collapse.
#define WORK_ACCESS readonly
#include "visibility/triangle.glsl"

// The triangle and its view, and the pixel from which the plane counts.
layout(location = 0) flat out ivec4 ids;
layout(location = 1) flat out vec3 plane;

void main() {
    uint triangle = uint(gl_VertexIndex) / 3u, member = triangle % PACKET_TRIANGLES;
    uint packet_index = listed_packet(drawn_pass, phase, entry_in_pass(triangle / PACKET_TRIANGLES));
    bool is_marked = (packet_marks[packet_index] >> member & 1u) != 0u;
    Packet packet = load_packet(packet_index);
    uint view = view_of(packet);
    Triangle t = project_triangle(load_instance(packet.instance), view, packet.first_triangle + (is_marked ? member : 0u));

    int corner = gl_VertexIndex % 3;
    ivec2 at = corner == 0 ? t.a.at : corner == 1 ? t.b.at : t.c.at;
    ivec2 viewport = batch.target_size + 2 * margin;
    ivec2 from_centre = at + (2 * (middle_pixel(view) + margin) + 1 - viewport) * (SUBPIXELS / 2);
    gl_Position = vec4(is_marked ? vec2(from_centre) / vec2(viewport * (SUBPIXELS / 2)) : vec2(0.0), 0.5, 1.0);

    ivec2 origin = covered_samples(t, view).xy;
    ids = ivec4(packet_index * PACKET_TRIANGLES + member, view, middle_pixel(view) + origin);
    plane = snapped_depth_plane(t, origin);
}
