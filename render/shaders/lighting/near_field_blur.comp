// Averages along one axis, within each surface. With a step of one texel, along both axes, it removes the gather's
// pattern. A longer step smooths only the colour of what blocks the light, so contact shadows stay sharp.
#include "lighting/near_field.glsl"

layout(binding = auto) uniform usampler2D near_field;
layout(binding = auto, rgba32ui) uniform writeonly uimage2D near_field_out;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at * 2, lens.size))) return;
    NearField center = unpack_near_field(texelFetch(near_field, at, 0));
    vec3 position = position_of(vec2(at * 2), center.depth);
    vec4 sum = center.light;
    float total = 1.0;
    const int OFFSETS[4] = int[](-2, -1, 1, 2);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 beside = clamp(at + lens.blur_step * OFFSETS[i], ivec2(0), (lens.size - 1) / 2);
        NearField other = unpack_near_field(texelFetch(near_field, beside, 0));
        float weight = likeness(position, center.normal, center.depth, beside, other) / float(abs(OFFSETS[i]));
        sum += other.light * weight;
        total += weight;
    }
    bool wide = lens.blur_step.x + lens.blur_step.y > 1;
    center.light = sum * (wide ? center.light.a / max(sum.a, 1e-6) : 1.0 / total);
    imageStore(near_field_out, at, pack_near_field(center));
}
