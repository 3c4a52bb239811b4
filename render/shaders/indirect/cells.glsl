// The grid on which indirect light is traced. A cell is a square of pixels, and takes its surface from the middle one.
// It has a layer for each kind of light.
#include "scene/octahedron.glsl"
#include "lighting/frame.glsl"
#include "indirect/features.glsl"

// The light on the surface from all around, and along its specular lobe. The third layer is the light on what a mirror
// shows. The last two are the first and the third, for the nearest blended surface.
const int DIFFUSE = 0;
const int GLOSSY = 1;
const int MIRRORED = 2;
const int BLENDED_DIFFUSE = 3;
const int BLENDED_MIRRORED = 4;

#define GRID frame.tracing.grid

ivec2 pixel_of(ivec2 cell) {
    return min(cell * GRID.stride + GRID.stride / 2, GRID.picture - 1);
}

// This invocation's cell and layer. Returns whether the cell exists.
bool own_cell(out ivec3 cell) {
    int groups_per_layer = (GRID.cells.y + 7) / 8;
    int layer = int(gl_WorkGroupID.y) / groups_per_layer;
    cell = ivec3(gl_GlobalInvocationID.x, int(gl_GlobalInvocationID.y) - layer * groups_per_layer * 8, layer);
    return all(lessThan(cell.xy, GRID.cells));
}

float cell_size_at(vec3 position) {
    return float(GRID.stride) * pixel_size_at(position);
}

// The share of a surface's specular light that comes from a mirror ray.
float mirror_share(float roughness) {
    return MIRRORS ? 1.0 - smoothstep(0.14, 0.2, roughness) : 0.0;
}

// The share of the rest that comes from the glossy layer. What is left is too faint and too wide to need its own paths,
// and is estimated from the diffuse layer.
float glossy_share(float roughness, float metallic) {
    return max(1.0 - smoothstep(0.4, 0.5, roughness), smoothstep(0.05, 0.2, metallic));
}

// A unit vector in 22 bits, under 9 bits of `tag` and a bit that is always set.
uint pack_tagged(vec3 direction, uint tag) {
    uvec2 steps = uvec2(ivec2(to_octahedron(direction) * 1023.0 + 1023.5));
    return steps.x | steps.y << 11 | tag << 22 | 1u << 31;
}

vec3 direction_of(uint word) {
    return normalize(from_octahedron(vec2(ivec2(uvec2(word, word >> 11) & 2047u)) / 1023.0 - 1.0));
}

uint tag_of(uint word) {
    return word >> 22 & 511u;
}

// What filters tell surfaces apart by. In a flat mirror, it is where the surface seems to be.
struct Guide {
    vec3 position;
    vec3 normal;
    uint tag; // from the instance
    bool exists;
};

uvec4 pack_guide(vec3 position, vec3 normal, uint instance) {
    return uvec4(floatBitsToUint(position), pack_tagged(normal, instance & 511u));
}

Guide unpack_guide(uvec4 bits) {
    return Guide(uintBitsToFloat(bits.xyz), direction_of(bits.w), tag_of(bits.w), bits.w != 0u);
}

// The light that has been found for a cell.
struct Estimate {
    vec3 radiance;  // the mean over the lobe
    float variance; // of that mean
    // The mean direction of the light, less the mean direction of the lobe. It is 0 if the light is the same all round.
    vec3 lean;
    float open; // the share of the lobe that is sky
    // From 0 where there is none to 1, as its paths grow to `TRUSTED_PATHS`.
    float trust;
};

const float TRUSTED_PATHS = 16.0;
const Estimate NO_ESTIMATE = Estimate(vec3(0.0), 0.0, vec3(0.0), 0.0, 0.0);

// Sixteen bits would lack the range, so they are shares of a float. Its two low bytes hold other things.
uvec4 pack_estimate(Estimate estimate) {
    float deviation = sqrt(estimate.variance);
    float scale = max(max(max(estimate.radiance.r, estimate.radiance.g), max(estimate.radiance.b, deviation)), 1e-18);
    uint scale_bits = floatBitsToUint(scale) + 65536u & ~65535u;
    vec4 shares = vec4(estimate.radiance, deviation) / uintBitsToFloat(scale_bits);
    uvec3 lean = uvec3(ivec3(clamp(estimate.lean, -1.0, 1.0) * 511.0 + 511.5));
    scale_bits |= uint(ceil(min(estimate.trust, 1.0) * 255.0 - 0.1)) | uint(min(estimate.open, 1.0) * 255.0 + 0.5) << 8;
    return uvec4(packUnorm2x16(shares.rg), packUnorm2x16(shares.ba), scale_bits,
                 lean.x | lean.y << 10 | lean.z << 20);
}

Estimate unpack_estimate(uvec4 bits) {
    vec4 values = vec4(unpackUnorm2x16(bits.x), unpackUnorm2x16(bits.y)) * uintBitsToFloat(bits.z & ~65535u);
    vec3 lean = vec3(ivec3(uvec3(bits.w, bits.w >> 10, bits.w >> 20) & 1023u)) / 511.0 - 1.0;
    vec2 bytes = unpackUnorm4x8(bits.z).xy;
    return Estimate(values.rgb, values.a * values.a, lean, bytes.y, bytes.x);
}
