// A bilateral blur along one axis. A step of one texel, along both axes, removes the gather's noise pattern. A longer
// step smooths only the colour of the indirect light, so that contact shadows stay sharp.
#include "lighting/screen_indirect.glsl"

layout(binding = auto) uniform usampler2D screen_indirect;
layout(binding = auto, rgba32ui) uniform writeonly uimage2D screen_indirect_out;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at * 2, push.size))) return;
    ScreenIndirect center = unpack_screen_indirect(texelFetch(screen_indirect, at, 0));
    vec3 position = position_of(vec2(at * 2), center.depth);
    vec4 sum = center.light;
    float total = 1.0;
    const int OFFSETS[4] = int[](-2, -1, 1, 2);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 beside = clamp(at + push.blur_step * OFFSETS[i], ivec2(0), (push.size - 1) / 2);
        ScreenIndirect other = unpack_screen_indirect(texelFetch(screen_indirect, beside, 0));
        float weight = bilateral_weight(position, center.normal, center.depth, beside, other) / float(abs(OFFSETS[i]));
        sum += other.light * weight;
        total += weight;
    }
    bool wide = push.blur_step.x + push.blur_step.y > 1;
    center.light = sum * (wide ? center.light.a / max(sum.a, 1e-6) : 1.0 / total);
    imageStore(screen_indirect_out, at, pack_screen_indirect(center));
}
