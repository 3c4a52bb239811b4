// Shared by the passes that find, at half resolution, the ambient light that nearby surfaces block and the light that
// they send instead.
#include "lighting/shaded.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// `NearFieldLens` in lighting/screen.rs. A pixel's sideways offset is corner + x * across + y * down, at a depth of 1.
layout(push_constant) uniform Lens {
    vec3 corner;
    float perspective;  // 1 or 0
    vec3 across;
    float noise;        // differs for each frame of a settling picture
    vec3 down;
    float pixel_size;   // at a depth of 1
    vec3 forward;
    float unused;
    ivec2 size;
    ivec2 blur_step;
} lens;

float lens_scale(float depth) {
    return lens.perspective != 0.0 ? depth : 1.0;
}

vec3 position_of(vec2 pixel, float depth) {
    return (lens.corner + lens.across * pixel.x + lens.down * pixel.y) * lens_scale(depth) + lens.forward * depth;
}

struct NearField {
    float depth;
    vec3 normal;
    vec4 light; // bounced radiance, and the share that is blocked
};

uvec4 pack_near_field(NearField near) {
    return uvec4(floatBitsToUint(near.depth), packSnorm4x8(vec4(near.normal, 0.0)), packHalf2x16(near.light.rg),
                 packHalf2x16(near.light.ba));
}

NearField unpack_near_field(uvec4 bits) {
    vec4 light = vec4(unpackHalf2x16(bits.z), unpackHalf2x16(bits.w));
    return NearField(uintBitsToFloat(bits.x), unpackSnorm4x8(bits.y).xyz, light);
}

// How surely the half-resolution texel `at` lies on the same surface as a point.
float likeness(vec3 position, vec3 normal, float depth, ivec2 at, NearField other) {
    float off_plane = abs(dot(position_of(vec2(at * 2), other.depth) - position, normal));
    float facing = max(dot(normal, other.normal), 0.0);
    facing *= facing;
    return max(1.0 - off_plane / (4.0 * lens.pixel_size * lens_scale(depth)), 0.0) * facing * facing;
}
