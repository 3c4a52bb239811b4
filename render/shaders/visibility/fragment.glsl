// What the fixed-function rasteriser's fragment shaders have in common.
#define WORK_ACCESS readonly
#include "visibility/target.glsl"

layout(location = 0) flat in uvec4 ids;
layout(location = 1) in vec4 attributes;

uint fragment_view() {
    return SINGLE_VIEW ? 0u : ids.y;
}

float fragment_depth() {
    return is_orthographic(fragment_view()) ? attributes.w : gl_FragCoord.z;
}

// The scissor is the whole target, which may hold several views.
bool is_in_view() {
    ivec4 rect = views[fragment_view()].rect;
    return all(lessThan(uvec2(ivec2(gl_FragCoord.xy) - rect.xy), uvec2(rect.zw)));
}

void write_fragment() {
    if (is_in_view()) {
        write_sample(ivec2(gl_FragCoord.xy), fragment_depth(), nearest_kept_depth(fragment_view()), ids.z, ids.x);
    }
}
