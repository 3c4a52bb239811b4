// Random numbers, and directions that are drawn from them.
#include "lighting/brdf.glsl"

// A permuted congruential generator.
uint next_bits(inout uint state) {
    state = state * 747796405u + 2891336453u;
    uint word = (state >> (state >> 28) + 4u ^ state) * 277803737u;
    return word >> 22 ^ word;
}

vec2 unit_pair(uvec2 bits) {
    return vec2(ivec2(bits >> 8)) * exp2(-24.0);
}

// Four numbers from 0 to 1.
vec4 random4(inout uint state) {
    uvec2 bits = uvec2(next_bits(state), next_bits(state));
    return (vec4(ivec4(uvec4(bits >> 16, bits & 65535u))) + 0.5) * exp2(-16.0);
}

uint random_state(ivec3 cell, uint frame_number) {
    uint state = uint(cell.x) | uint(cell.y) << 12 | uint(cell.z) << 24;
    state = next_bits(state) + frame_number;
    return next_bits(state);
}

// Pairs that are spread evenly over any patch of cells and any run of frames, so that the filters find far less noise
// than random ones leave. The step for a frame is that of the R2 sequence. The others came from a search for the least
// error under a Gaussian blur.
vec2 lattice(ivec2 cell, uint frame_number) {
    return unit_pair(uint(cell.x) * uvec2(0xaad00c67u, 0xbcf82574u) + uint(cell.y) * uvec2(0x0dfd01cbu, 0x5bd59502u)
                     + frame_number * uvec2(0xc13fa9a8u, 0x91e10da5u));
}

// One number that is spread as evenly, and owes nothing to that pair.
float golden_lattice(ivec2 cell, uint frame_number) {
    return unit_pair(uvec2(uint(cell.x) * 0xc13fa9a8u + uint(cell.y) * 0x91e10da5u + frame_number * 0x9e3779b9u)).x;
}

// Axes whose Z is `normal`.
mat3 frame_around(vec3 normal) {
    vec3 across = normalize(cross(normal, abs(normal.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    return mat3(across, cross(normal, across), normal);
}

// A point of the unit sphere, no lower than `bottom`.
vec3 on_cap(vec2 random, float bottom) {
    float height = mix(1.0, bottom, random.y);
    float angle = 2.0 * PI * random.x;
    return vec3(vec2(cos(angle), sin(angle)) * sqrt(max(1.0 - height * height, 0.0)), height);
}

// With a density of the cosine over pi.
vec3 diffuse_direction(vec3 normal, vec2 random) {
    return frame_around(normal) * normalize(on_cap(random, -0.9999) + vec3(0.0, 0.0, 1.0));
}

// A visible normal of the GGX lobe. These lie on a spherical cap, in the space where the roughness is 1.
vec3 facet_normal(vec3 normal, vec3 to_eye, float roughness, vec2 random) {
    mat3 axes = frame_around(normal);
    vec3 stretch = vec3(vec2(roughness * roughness), 1.0);
    vec3 local = to_eye * axes;
    vec3 eye = normalize(vec3(local.xy, max(local.z, 1e-3)) * stretch);
    return axes * normalize((on_cap(random, -0.9999 * eye.z) + eye) * stretch);
}
