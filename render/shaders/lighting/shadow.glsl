// Looking up the shadow atlas, which holds reversed depth: greater is nearer the light.
#include "lighting/frame.glsl"

layout(binding = auto) uniform sampler2D shadow_atlas;
layout(binding = auto) uniform samplerBuffer lamp_shadows;

// The sizes of the lights, for contact hardening.
const float SUN_TANGENT = 0.008;
const float LAMP_RADIUS = 0.05;
// The fraction of a cascade's radius over which it blends into the next.
const float CASCADE_BLEND = 0.1;
// A point that is lit only thanks to the lift of one texel gets this much light and no more. It may lie under a roof
// that is lower than a texel is wide, so it must not pass for fully lit.
const float LIT_IN_DOUBT = 0.998;
// How far a map may show a surface above itself without raising that doubt, in texels.
const float SURFACE_ERROR = 0.2;

// Percentage-closer filtering with a tent around `at`, which is in texels. Each texel is compared with the receiver's
// own plane, which rises by `slope` a texel, so a wide filter causes no acne. `spread` is the penumbra, in texels, per
// unit of depth to the caster. A caster that is less than `doubt` below the plane may be above the real surface.
float filter_shadow(vec2 at, float depth, vec2 slope, float radius, float spread, float doubt) {
    float across = ceil(radius);
    vec2 first = floor(at + 0.5) - across + 1.0;
    vec2 radii = vec2(0.6 + 0.4 * radius, radius);
    vec2 lit = vec2(0.0);
    vec2 total = vec2(0.0);
    float gap = 0.0;
    vec4 highest = vec4(-1e30);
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
        highest = max(highest, above);
        gap += dot(wide, max(above, 0.0));
        quad = quad.x + 1.0 < across ? vec2(quad.x + 1.0, quad.y) : vec2(0.0, quad.y + 1.0);
    } while (quad.y < across);
    float penumbra = spread * gap / max(total.y - lit.y, 1e-6);
    lit /= total;
    float most = any(greaterThan(highest, vec4(-doubt))) ? LIT_IN_DOUBT : 1.0;
    return min(mix(lit.x, lit.y, min(penumbra / radius, 1.0)), most);
}

// Applies the light's biases, and a normal offset that covers the LOD error of the shadow map.
vec3 biased(vec3 position, vec3 normal, vec3 to_light, vec4 params, float texel_size) {
    float grazing = 1.0 - clamp(dot(normal, to_light), 0.0, 1.0);
    return position + to_light * (params.x + params.y * grazing) + normal * (params.z * grazing + texel_size);
}

// How much nearer the light that offset brings a surface, in texels, less the error that a map may have.
float doubtful_texels(vec3 normal, vec3 to_light) {
    return (1.0 - SURFACE_ERROR) / max(dot(normal, to_light), 0.1);
}

float cascade_weight(uint sun, uint cascade, vec3 position) {
    vec4 sphere = frame.suns[sun].cascades[cascade].sphere;
    return clamp((1.0 - distance(position, sphere.xyz) / sphere.w) / CASCADE_BLEND, 0.0, 1.0);
}

// A bit for each cascade that holds a point. The lowest is used first.
uint cascades_at(uint sun, vec3 position) {
    uint holding = 0u;
    [[unroll]] for (uint cascade = 0u; cascade < MAX_CASCADES; cascade++) {
        vec4 sphere = frame.suns[sun].cascades[cascade].sphere;
        vec3 offset = position - sphere.xyz;
        holding |= dot(offset, offset) < sphere.w * sphere.w ? 1u << cascade : 0u;
    }
    return holding;
}

// The first cascade that holds a point, or the count if none does.
uint first_cascade(uint sun, vec3 position) {
    return min(uint(findLSB(cascades_at(sun, position))), frame.suns[sun].cascade_count);
}

// The width in metres of a texel of the coarser cascade that shadows a point, or 0 if none does.
float sun_texel_size(uint sun, vec3 position) {
    float size = 0.0;
    bool is_covered = false;
    [[unroll]] for (uint cascade = 0u; cascade < MAX_CASCADES; cascade++) {
        vec4 sphere = frame.suns[sun].cascades[cascade].sphere;
        vec3 offset = position - sphere.xyz;
        float squared = dot(offset, offset);
        float unblended = sphere.w * (1.0 - CASCADE_BLEND);
        bool is_used = !is_covered && squared < sphere.w * sphere.w;
        size = is_used ? max(size, 1.0 / frame.suns[sun].cascades[cascade].map.w) : size;
        is_covered = is_covered || squared < unblended * unblended;
    }
    return size;
}

float sun_shadow(uint sun, vec3 position, vec3 normal) {
    vec3 to_light = frame.suns[sun].to_light;
    mat3 axes = mat3(frame.suns[sun].right.xyz, -frame.suns[sun].up.xyz, -to_light);
    vec4 params = frame.suns[sun].shadow_params;
    vec3 facing = normal * axes;
    vec2 rise = facing.xy / min(facing.z, -0.1);
    float doubt = doubtful_texels(normal, to_light);

    uint holding = cascades_at(sun, position);
    if (holding == 0u) return 1.0;
    float lit = 0.0;
    float remaining = 1.0;
    do {
        uint cascade = uint(max(findLSB(holding), 0));
        float share = remaining * cascade_weight(sun, cascade, position);
        vec4 map = frame.suns[sun].cascades[cascade].map;
        vec4 tile = frame.suns[sun].cascades[cascade].tile;
        vec3 local = biased(position, normal, to_light, params, 1.0 / map.w) * axes - map.xyz;
        float depth_per_texel = tile.z / map.w;
        float filtered = filter_shadow(tile.xy + local.xy * map.w, -local.z * tile.z, rise * depth_per_texel, params.w,
                                       SUN_TANGENT / depth_per_texel, doubt * depth_per_texel);
        lit += share * max(filtered - tile.w, 0.0) / (1.0 - tile.w);
        remaining -= share;
        holding &= holding - 1u;
    } while (holding != 0u && remaining > 0.0);
    return lit + remaining;
}

// A vector in the right, down and forward axes of a face; `FACE_AXES` in lighting/shadows/fitting.rs.
vec3 in_face(int axis, float side, vec3 v) {
    vec3 cycled = axis == 0 ? v.yzx : axis == 1 ? v.zxy : v;
    return cycled * vec3(side, 1.0, side);
}

// The width in metres of a texel of a lamp's maps, `range` from the lamp.
float lamp_texel_size(int record, float range) {
    return range / texelFetch(lamp_shadows, record + 2).x;
}

// `offset` leads from the lamp to the point. The record is written by lighting/shadows/mod.rs.
float lamp_shadow(int record, vec3 offset, float range, vec3 normal) {
    vec4 to_lamp_axes = texelFetch(lamp_shadows, record);
    vec4 params = texelFetch(lamp_shadows, record + 1);
    // Texels per unit of tangent, near, where shadows fade out, and whether it is a cube.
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
    float depth = projection.y / ahead;
    float doubt = depth * doubtful_texels(normal, offset / -range) / projection.x;
    float lit = filter_shadow(at, depth, slope, params.w, LAMP_RADIUS * projection.x / projection.y, doubt);
    return mix(1.0, lit, clamp((1.0 - range / projection.z) / 0.05, 0.0, 1.0));
}
