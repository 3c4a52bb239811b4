// Halves an image, with weights of 1, 3, 3 and 1 along each axis.
#include "post/exposure.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 0) const bool FROM_RADIANCE = false;

layout(binding = auto) uniform sampler2D bloom;
layout(binding = auto, rgba16f) uniform writeonly image2D bloom_out;

// A glint of one or two pixels comes and goes as the camera moves, and its glow would flicker. So no pixel counts as
// more than a few times the third brightest near it, or than a little over white.
vec3 without_glints(ivec2 pixel) {
    ivec2 last = textureSize(bloom, 0) - 1;
    vec3 colors[16];
    vec3 brightest = vec3(0.0);
    [[unroll]] for (int i = 0; i < 16; i++) {
        vec3 color = texelFetch(bloom, clamp(2 * pixel + ivec2(i & 3, i >> 2) - 1, ivec2(0), last), 0).rgb;
        colors[i] = mix(min(color, 65000.0), vec3(0.0), isnan(color));
        float own = max(colors[i].r, max(colors[i].g, colors[i].b));
        brightest = max(brightest, min(vec3(own, brightest.xy), own));
    }
    float limit = max(8.0 * brightest.z, 8.0 * exp2(-exposure.target));
    const vec4 WEIGHTS = vec4(1.0, 3.0, 3.0, 1.0) / 8.0;
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 16; i++) {
        float own = max(colors[i].r, max(colors[i].g, colors[i].b));
        sum += colors[i] * (WEIGHTS[i & 3] * WEIGHTS[i >> 2] * limit / max(own, limit));
    }
    return sum;
}

vec3 filtered(ivec2 pixel) {
    vec2 texel = 1.0 / vec2(textureSize(bloom, 0));
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        sum += textureLod(bloom, (vec2(2 * pixel) + 0.25 + 1.5 * vec2(i & 1, i >> 1)) * texel, 0.0).rgb;
    }
    return sum / 4.0;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(bloom_out)))) return;
    imageStore(bloom_out, pixel, vec4(FROM_RADIANCE ? without_glints(pixel) : filtered(pixel), 1.0));
}
