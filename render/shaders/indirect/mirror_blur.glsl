// The picture of what mirrors show, and its blur by a surface's roughness.
#include "scene/surface.glsl"
#include "lighting/brdf.glsl"
#include "lighting/shaded.glsl"
#include "indirect/cells.glsl"

layout(binding = auto) uniform utexture2DArray mirror_pixels;

const float MIRROR_TAPS = 16.0;

// `spread` is how many pixels the thing shown moves by if the ray turns by a radian. A pixel with no mirror is 0.
uvec2 pack_mirrored(vec3 exposed, vec3 normal, float spread) {
    return uvec2(pack_radiance(exposed), pack_tagged(normal, uint(min(sqrt(spread) * 8.0, 511.0))));
}

float spread_of(uvec2 bits) {
    float root = float(tag_of(bits.y)) / 8.0;
    return root * root;
}

uvec2 mirrored_at(ivec2 pixel, int blended) {
    return texelFetch(mirror_pixels, ivec3(clamp(pixel, ivec2(0), GRID.picture - 1), blended), 0).xy;
}

// Each tap stands for a ray of the GGX lobe, and reads the pixel whose mirror ray meets the same thing. The result is
// already multiplied by the exposure.
vec3 blurred_mirror(ivec2 pixel, int blended, SurfacePoint p, vec3 normal, float roughness) {
    uvec2 own = mirrored_at(pixel, blended);
    float spread = spread_of(own);
    float alpha = roughness * roughness;
    // The lobe is narrower across the plane of incidence than in it.
    float n_dot_v = clamp(dot(normal, p.to_eye), 0.0, 1.0);
    vec3 sideways = normal - p.to_eye * n_dot_v;
    vec2 along = normalize(vec2(dot(sideways, views[0].ray_dx), dot(sideways, views[0].ray_dy)) + 1e-12);
    mat2 axes = mat2(along, vec2(-along.y, along.x) * n_dot_v) * (2.0 * alpha);
    // A curved mirror shows the whole lobe in a few pixels.
    float curved = 0.5 / max(p.normal_change, 1e-6);
    // It also packs much into each pixel, which would sparkle until frames are accumulated.
    float softening = frame.tracing.phase == 0.0 ? min(100.0 * p.normal_change, 1.2) : 0.0;

    float noise = fract(52.9829189 * fract(dot(vec2(pixel), vec2(0.06711056, 0.00583715))) + frame.tracing.phase);
    vec3 sum = unpack_radiance(own.x) * 1e-3;
    float total = 1e-3;
    float tap = fract(noise * 7.0);
    divergent_do {
        float share = 0.97 * tap / MIRROR_TAPS;
        float angle = 2.0 * PI * (noise + floor(tap) * 0.618034);
        vec2 heading = vec2(cos(angle), sin(angle));
        vec2 turn = axes * heading * sqrt(share / (1.0 - share));
        uvec2 other = mirrored_at(pixel + ivec2(round(turn * min(spread, curved))), blended);
        // A nearer thing is in the way of fewer rays than its pixels say.
        float nearer = min(min(spread, curved), other.y != 0u ? spread_of(other) : 0.0);
        other = mirrored_at(pixel + ivec2(round(turn * nearer + heading * softening * sqrt(share))), blended);
        float weight = float(other.y != 0u && dot(direction_of(other.y), normal) > 0.97);
        sum += weight * unpack_radiance(other.x);
        total += weight;
    } while (++tap < MIRROR_TAPS && max(alpha * spread, 0.3 * softening) > 0.15 && own.y != 0u);
    return sum / total;
}
