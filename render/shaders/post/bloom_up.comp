// Mixes the next smaller image of the chain, blurred, into this one.

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto) uniform sampler2D bloom;
layout(binding = auto, rgba16f) uniform image2D bloom_out;

layout(push_constant) uniform Settings {
    float smaller_share;
} settings;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(bloom_out)))) return;
    vec2 texel = 1.0 / vec2(textureSize(bloom, 0));
    vec3 smaller = vec3(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        smaller += textureLod(bloom, (0.5 * vec2(pixel) - 0.5 + 1.5 * vec2(i & 1, i >> 1)) * texel, 0.0).rgb;
    }
    vec3 mixed = mix(imageLoad(bloom_out, pixel).rgb, smaller / 4.0, settings.smaller_share);
    imageStore(bloom_out, pixel, vec4(mixed, 1.0));
}
