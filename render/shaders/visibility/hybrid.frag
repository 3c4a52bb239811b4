// Writes a fragment from hybrid.vert, exactly as large_triangles.comp would.
#include "visibility/kept.glsl"
#include "visibility/target.glsl"

layout(location = 0) flat in ivec4 ids;
layout(location = 1) flat in vec3 plane;

void main() {
    uint view = SINGLE_VIEW ? 0u : uint(ids.y);
    if (is_kept(view)) {
        ivec2 pixel = ivec2(gl_FragCoord.xy);
        float depth = depth_on(plane, pixel - ids.zw);
        uvec2 word = visibility_word(depth, depth_error(view, depth, plane.xy), uint(ids.x));
        list_if_tied(pixel, word, write_sample(pixel, depth, nearest_kept_depth(view), word));
    }
}
