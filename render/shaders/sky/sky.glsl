// The radiance of the sky, before exposure. Directions are of unit length, and point at the sky.
#include "sky/uniforms.glsl"
#include "sky/stars.glsl"

// See sky/prepared.rs.
layout(binding = auto) uniform sampler2D sky_map;
layout(binding = auto) uniform sampler2D sky_light_map;

const float SKY_PI = 3.14159265;

vec3 sky_gradient(float up) {
    return sky.mean + sky.linear[1] * up;
}

// The share of a full turn from the middle of the sky's own frame. It may be a turn too many or too few.
float sky_azimuth(vec3 direction) {
    // The arc tangent of two zeros is undefined.
    return atan(direction.x, direction.z == 0.0 ? 1e-9 : -direction.z) / (2.0 * SKY_PI) + sky.turn;
}

// The sharp image, blurred over about `radians` if it has mips.
vec4 sky_map_at(vec3 direction, float radians) {
    float azimuth = sky_azimuth(direction);
    float elevation = atan(direction.y, length(direction.xz)) / SKY_PI;
    if (SKY_KIND == SKY_IMAGE) {
        return textureLod(sky_map, vec2(0.5 + azimuth, 0.5 - elevation), log2(max(radians * sky.rows_per_radian, 1.0)));
    }
    const float MARGIN = 0.5 / 48.0;
    float across = clamp(sqrt(2.0 * abs(azimuth - round(azimuth))), MARGIN, 1.0 - MARGIN);
    return textureLod(sky_map, vec2(across, 0.5 - sign(elevation) * sqrt(0.5 * abs(elevation))), 0.0);
}

// The mean over a wide lobe, whose first two Legendre moments are `first` and `second`.
vec3 sky_lobe(vec3 axis, float first, float second) {
    if (SKY_KIND == SKY_GRADIENT) return sky_gradient(axis.y * first);
    vec2 turn = sky.turn_sin_cos;
    vec3 own = vec3(axis.x * turn.y - axis.z * turn.x, axis.y, axis.x * turn.x + axis.z * turn.y);
    vec3 linear = mat3(sky.linear[0], sky.linear[1], sky.linear[2]) * own;
    vec3 quadratic = mat3(sky.quadratic[0], sky.quadratic[1], sky.quadratic[2]) * (own * own)
                   + mat3(sky.quadratic[3], sky.quadratic[4], sky.quadratic[5]) * (own * own.yzx);
    return max(sky.mean + linear * first + quadratic * second, 0.0);
}

// For a bounce ray that escapes. It is smooth, and nowhere more than ten times as bright as `sky.mean`.
vec3 sky_light(vec3 direction) {
    if (SKY_KIND == SKY_GRADIENT) return sky_gradient(direction.y);
    return textureLod(sky_light_map, vec2(0.5 + sky_azimuth(direction), 0.5 - 0.5 * direction.y), 0.0).rgb * sky.unit;
}

// For a mirror. It is sharp, but has no sun's disc, since highlights draw that.
vec3 sky_seen(vec3 direction) {
    if (SKY_KIND == SKY_GRADIENT) return sky_gradient(direction.y);
    return sky_map_at(direction, 2.0 * sky.pixel_radians).rgb * sky.unit;
}

// For the camera, with the sun's disc and the stars.
vec3 sky_background(vec3 direction) {
    if (SKY_KIND == SKY_GRADIENT) return sky_gradient(direction.y);
    vec4 texel = sky_map_at(direction, sky.pixel_radians);
    if (SKY_KIND == SKY_IMAGE) return texel.rgb * sky.unit + texel.a * sky.sun_disc;

    float pixel = sky.pixel_radians;
    float disc = 1.0 - smoothstep(-pixel, pixel, distance(direction, sky.to_sun) - sky.sun_radius);
    vec3 beyond_the_air = sky.sun_disc * disc * smoothstep(-pixel, pixel, direction.y)
                        + starlight(direction, pixel) * (sky.stars * smoothstep(0.0, 0.25, direction.y));
    return texel.rgb * sky.unit + beyond_the_air;
}

// The mean over the diffuse lobe of a surface.
vec3 sky_diffuse(vec3 normal) {
    return sky_lobe(normal, 2.0 / 3.0, 0.25);
}

// The mean over a specular lobe. `lobe` is the mean of its directions, and so is shorter the wider it is.
vec3 sky_specular(vec3 lobe, float roughness) {
    // A gradient is linear in direction, so its mean over a lobe is exactly its value at the lobe's mean direction.
    if (SKY_KIND == SKY_GRADIENT) return sky_gradient(lobe.y);
    float first = max(length(lobe), 1e-6);
    vec3 axis = lobe / first;
    vec3 sharp = sky_map_at(axis, max(3.0 * roughness * roughness, 2.0 * sky.pixel_radians)).rgb * sky.unit;
    // What shortens a narrow lobe is its long tail, which sees all of the sky.
    vec3 soft = mix(sky.mean, mix(sharp, sky_light(axis), smoothstep(0.15, 0.35, roughness)), first);
    return mix(soft, sky_lobe(axis, first, first * first * first), smoothstep(0.25, 0.55, roughness));
}
