// What the fixed-function rasteriser's fragment shaders have in common.
#include "visibility/kept.glsl"
#include "visibility/target.glsl"

layout(location = 0) flat in uvec3 ids;
layout(location = 1) in vec4 attributes;

uint fragment_view() {
    return SINGLE_VIEW ? 0u : ids.y;
}

float fragment_depth() {
    return mix(gl_FragCoord.z, attributes.w, is_orthographic(fragment_view()));
}

// It takes derivatives, so it must be called outside any branch.
uvec2 fragment_word() {
    float depth = fragment_depth();
    return visibility_word(depth, depth_error(fragment_view(), depth, vec2(dFdx(depth), dFdy(depth))), ids.x);
}

void write_fragment(uvec2 word) {
    if (is_kept(fragment_view())) {
        ivec2 pixel = ivec2(gl_FragCoord.xy);
        list_if_tied(pixel, word, write_sample(pixel, fragment_depth(), nearest_kept_depth(fragment_view()), word));
    }
}
