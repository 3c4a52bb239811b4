// Shared by the passes that find ambient occlusion and one bounce of screen-space indirect light, at half resolution.
#include "lighting/shaded.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// `ScreenIndirectPush` in lighting/screen.rs.
// At a depth of 1, a pixel's sideways offset is corner + x * across + y * down.
layout(push_constant) uniform Push {
    vec3 corner;
    float perspective;  // 1 or 0
    vec3 across;
    float noise;        // differs for each accumulated frame
    vec3 down;
    float pixel_size;   // at a depth of 1
    vec3 forward;
    float unused;
    ivec2 size;
    ivec2 blur_step;
} push;

float depth_scale(float depth) {
    return push.perspective != 0.0 ? depth : 1.0;
}

vec3 position_of(vec2 pixel, float depth) {
    return (push.corner + push.across * pixel.x + push.down * pixel.y) * depth_scale(depth) + push.forward * depth;
}

struct ScreenIndirect {
    float depth;
    vec3 normal;
    vec4 light; // bounced radiance, and the occluded fraction
};

uvec4 pack_screen_indirect(ScreenIndirect indirect) {
    return uvec4(floatBitsToUint(indirect.depth), packSnorm4x8(vec4(indirect.normal, 0.0)),
                 packHalf2x16(indirect.light.rg), packHalf2x16(indirect.light.ba));
}

ScreenIndirect unpack_screen_indirect(uvec4 bits) {
    vec4 light = vec4(unpackHalf2x16(bits.z), unpackHalf2x16(bits.w));
    return ScreenIndirect(uintBitsToFloat(bits.x), unpackSnorm4x8(bits.y).xyz, light);
}

// The bilateral weight: how likely it is that the half-resolution texel `at` lies on the same surface as a point.
float bilateral_weight(vec3 position, vec3 normal, float depth, ivec2 at, ScreenIndirect other) {
    float off_plane = abs(dot(position_of(vec2(at * 2), other.depth) - position, normal));
    float facing = max(dot(normal, other.normal), 0.0);
    facing *= facing;
    return max(1.0 - off_plane / (4.0 * push.pixel_size * depth_scale(depth)), 0.0) * facing * facing;
}
