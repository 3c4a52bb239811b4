// Adds up each pixel's light, with its ambient occlusion and screen-space indirect light.
#include "lighting/screen_indirect.glsl"

layout(constant_id = 0) const bool WITH_OCCLUSION = true;

layout(binding = auto) uniform usampler2D shaded_pixels;
layout(binding = auto) uniform usampler2D screen_indirect;
layout(binding = auto, rgba16f) uniform writeonly image2D radiance_out;

vec4 upsampled(ivec2 pixel, Shaded shaded) {
    vec3 position = position_of(vec2(pixel), shaded.depth);
    vec2 toward_next = vec2(pixel & 1) * 0.5 + 0.25;
    vec4 sum = vec4(0.0);
    float total = 1e-4;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        ivec2 at = min(pixel / 2 + corner, (push.size - 1) / 2);
        ScreenIndirect indirect = unpack_screen_indirect(texelFetch(screen_indirect, at, 0));
        vec2 shares = mix(1.0 - toward_next, toward_next, vec2(corner));
        float weight = shares.x * shares.y * bilateral_weight(position, shaded.normal, shaded.depth, at, indirect);
        sum += indirect.light * weight;
        total += weight;
    }
    return sum / total;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, push.size))) return;
    Shaded shaded = unpack_shaded(texelFetch(shaded_pixels, pixel, 0));
    vec4 indirect = WITH_OCCLUSION && shaded.depth < SKY_DEPTH ? upsampled(pixel, shaded) : vec4(0.0);
    vec3 radiance = shaded.direct + shaded.indirect * max(1.0 - indirect.a, 0.0) + shaded.albedo * indirect.rgb;
    imageStore(radiance_out, pixel, vec4(min(radiance, 65000.0), 1.0));
}
