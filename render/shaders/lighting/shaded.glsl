// A shaded pixel, packed in one texel. Radiance is already multiplied by the exposure.
#include "scene/octahedron.glsl"

const float SKY_DEPTH = 1e30;
const ivec3 ALBEDO_STEPS = ivec3(31, 63, 31);

struct Shaded {
    float depth;    // along the view's axis; from the probe, in a capture
    vec3 normal;
    vec3 direct;    // light that ambient occlusion does not affect
    vec3 indirect;  // light that it does affect
    vec3 albedo;    // the fraction of screen-space indirect light that is reflected to the eye
};

// Three 9-bit mantissas that share an exponent.
uint pack_radiance(vec3 radiance) {
    radiance = clamp(radiance, 0.0, 65000.0);
    float brightest = max(max(radiance.r, radiance.g), max(radiance.b, exp2(-16.0))) * (1.0 + exp2(-9.0));
    uint exponent = (floatBitsToUint(brightest) >> 23) - 111u;
    uvec3 mantissas = uvec3(radiance * uintBitsToFloat((151u - exponent) << 23) + 0.5);
    return mantissas.r | mantissas.g << 9 | mantissas.b << 18 | exponent << 27;
}

vec3 unpack_radiance(uint bits) {
    return vec3(ivec3(uvec3(bits, bits >> 9, bits >> 18) & 511u)) * uintBitsToFloat(((bits >> 27) + 103u) << 23);
}

// The normal takes 16 bits, on an octahedron, and so does the albedo.
uvec4 pack_shaded(Shaded shaded) {
    uvec2 normal = uvec2(ivec2(to_octahedron(shaded.normal) * 127.0 + 127.5));
    uvec3 albedo = uvec3(ivec3(sqrt(min(shaded.albedo, 1.0)) * vec3(ALBEDO_STEPS) + 0.5));
    uint surface = normal.x | normal.y << 8 | albedo.r << 16 | albedo.g << 21 | albedo.b << 27;
    return uvec4(floatBitsToUint(shaded.depth), surface, pack_radiance(shaded.direct), pack_radiance(shaded.indirect));
}

Shaded unpack_shaded(uvec4 bits) {
    vec3 normal = from_octahedron(vec2(ivec2(uvec2(bits.y, bits.y >> 8) & 255u)) / 127.0 - 1.0);
    vec3 albedo = vec3(ivec3(uvec3(bits.y) >> uvec3(16, 21, 27)) & ALBEDO_STEPS) / vec3(ALBEDO_STEPS);
    return Shaded(uintBitsToFloat(bits.x), normalize(normal), unpack_radiance(bits.z), unpack_radiance(bits.w),
                  albedo * albedo);
}
