// Looking up the shadow atlas, which holds reversed depth: greater is nearer the light.
#include "lighting/frame.glsl"

layout(binding = auto) uniform sampler2D shadow_atlas;
layout(binding = auto) uniform samplerBuffer lamp_shadows;

// The sizes of the lights, for contact hardening.
const float SUN_TANGENT = 0.008;
const float LAMP_RADIUS = 0.05;
// The fraction of a cascade's radius over which it blends into the next.
const float CASCADE_BLEND = 0.1;

// Percentage-closer filtering with a tent around `at`, which is in texels. Each texel is compared with the receiver's
// own plane, which rises by `slope` a texel, so a wide filter causes no acne. `spread` is the penumbra, in texels, per
// unit of depth to the caster.
float filter_shadow(vec2 at, float depth, vec2 slope, float radius, float spread) {
    float across = ceil(radius);
    vec2 first = floor(at + 0.5) - across + 1.0;
    vec2 radii = vec2(0.6 + 0.4 * radius, radius);
    vec2 lit = vec2(0.0);
    vec2 total = vec2(0.0);
    float gap = 0.0;
    vec2 quad = vec2(0.0);
    do {
        vec2 corner = first + 2.0 * quad;
        vec4 dx = corner.x - at.x + vec4(-0.5, 0.5, 0.5, -0.5);
        vec4 dy = corner.y - at.y + vec4(0.5, 0.5, -0.5, -0.5);
        vec4 plane = depth + max(dx * slope.x + dy * slope.y, 0.0);
        vec4 above = textureGather(shadow_atlas, corner * frame.atlas_texel) - plane;
        vec4 open = step(above, vec4(0.0));
        vec4 narrow = max(radii.x - abs(dx), 0.0) * max(radii.x - abs(dy), 0.0);
        vec4 wide = max(radii.y - abs(dx), 0.0) * max(radii.y - abs(dy), 0.0);
        lit += vec2(dot(narrow, open), dot(wide, open));
        total += vec2(dot(narrow, vec4(1.0)), dot(wide, vec4(1.0)));
        gap += dot(wide, max(above, 0.0));
        quad = quad.x + 1.0 < across ? vec2(quad.x + 1.0, quad.y) : vec2(0.0, quad.y + 1.0);
    } while (quad.y < across);
    float penumbra = spread * gap / max(total.y - lit.y, 1e-6);
    lit /= total;
    return mix(lit.x, lit.y, min(penumbra / radius, 1.0));
}

// Applies the light's biases, and a normal offset that covers the LOD error of the shadow map.
vec3 biased(vec3 position, vec3 normal, vec3 to_light, vec4 params, float texel_size) {
    float grazing = 1.0 - clamp(dot(normal, to_light), 0.0, 1.0);
    return position + to_light * (params.x + params.y * grazing) + normal * (params.z * grazing + texel_size);
}

float cascade_weight(uint sun, uint cascade, vec3 position) {
    vec4 sphere = frame.suns[sun].cascades[cascade].sphere;
    return clamp((1.0 - distance(position, sphere.xyz) / sphere.w) / CASCADE_BLEND, 0.0, 1.0);
}

// The finest cascade that holds a point, or the count if none does.
uint first_cascade(uint sun, vec3 position) {
    uint first = frame.suns[sun].cascade_count;
    [[unroll]] for (int cascade = 3; cascade >= 0; cascade--) {
        vec4 sphere = frame.suns[sun].cascades[cascade].sphere;
        vec3 offset = position - sphere.xyz;
        if (dot(offset, offset) < sphere.w * sphere.w) first = uint(cascade);
    }
    return first;
}

float sun_shadow(uint sun, vec3 position, vec3 normal) {
    vec3 to_light = frame.suns[sun].to_light;
    mat3 axes = mat3(frame.suns[sun].right.xyz, -frame.suns[sun].up.xyz, -to_light);
    vec4 params = frame.suns[sun].shadow_params;
    vec3 facing = normal * axes;
    vec2 rise = facing.xy / min(facing.z, -0.1);

    uint count = frame.suns[sun].cascade_count;
    uint cascade = first_cascade(sun, position);
    if (cascade == count) return 1.0;
    float lit = 0.0;
    float remaining = 1.0;
    do {
        float share = remaining * cascade_weight(sun, cascade, position);
        vec4 map = frame.suns[sun].cascades[cascade].map;
        vec3 tile = frame.suns[sun].cascades[cascade].tile.xyz;
        vec3 local = biased(position, normal, to_light, params, 1.0 / map.w) * axes - map.xyz;
        lit += share * filter_shadow(tile.xy + local.xy * map.w, -local.z * tile.z, rise * (tile.z / map.w), params.w,
                                     SUN_TANGENT * map.w / tile.z);
        remaining -= share;
        cascade++;
    } while (cascade < count && remaining > 0.0);
    return lit + remaining;
}

// A vector in the right, down and forward axes of a face; `FACE_AXES` in lighting/shadows/fitting.rs.
vec3 in_face(int axis, float side, vec3 v) {
    vec3 cycled = axis == 0 ? v.yzx : axis == 1 ? v.zxy : v;
    return cycled * vec3(side, 1.0, side);
}

// `offset` leads from the lamp to the point. The record is written by lighting/shadows/mod.rs.
float lamp_shadow(int record, vec3 offset, float range, vec3 normal) {
    vec4 to_lamp_axes = texelFetch(lamp_shadows, record);
    vec4 params = texelFetch(lamp_shadows, record + 1);
    // Texels per unit of tangent, near, far, and whether it is a cube.
    vec4 projection = texelFetch(lamp_shadows, record + 2);

    vec3 local = rotated(to_lamp_axes, biased(offset, normal, offset / -range, params, range / projection.x));
    vec3 size = abs(local);
    bool cube = projection.w != 0.0;
    int axis = !cube || size.z >= max(size.x, size.y) ? 2 : size.x >= size.y ? 0 : 1;
    bool negative = !cube || (axis == 0 ? local.x : axis == 1 ? local.y : local.z) < 0.0;
    vec3 tile = texelFetch(lamp_shadows, record + 3 + (cube ? 2 * axis + int(negative) : 0)).xyz; // centre, reach
    local = in_face(axis, negative ? -1.0 : 1.0, local);
    vec3 facing = in_face(axis, negative ? -1.0 : 1.0, rotated(to_lamp_axes, normal));

    float ahead = max(local.z, projection.y);
    vec2 at = tile.xy + clamp(local.xy * (projection.x / ahead), -tile.z, tile.z);
    vec2 slope = facing.xy * (projection.y / projection.x / min(dot(facing, local), -0.1 * range));
    float lit = filter_shadow(at, projection.y / ahead, slope, params.w, LAMP_RADIUS * projection.x / projection.y);
    return mix(1.0, lit, clamp((1.0 - range / projection.z) / 0.05, 0.0, 1.0));
}
