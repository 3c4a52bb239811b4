// What the fixed-function rasteriser's fragment shaders have in common.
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

// It takes derivatives, so it must be called outside any branch.
float fragment_tie_margin() {
    float depth = fragment_depth();
    return tie_margin(fragment_view(), depth, vec2(dFdx(depth), dFdy(depth)));
}

void write_fragment(float margin) {
    if (is_in_view()) {
        ivec2 pixel = ivec2(gl_FragCoord.xy);
        uvec2 word = visibility_word(fragment_depth(), ids.z, ids.x);
        list_if_tied(pixel, word, write_sample(pixel, fragment_depth(), nearest_kept_depth(fragment_view()), word), margin);
    }
}
