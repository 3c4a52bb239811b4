// The radiance of the sky, before exposure. Directions are of unit length, and point at the sky.
#include "sky/uniforms.glsl"

vec3 sky_gradient(float up) {
    return sky.horizon + sky.rise * up;
}

// For a bounce ray that escapes. It is smooth, and nowhere much more than ten times `sky.mean`.
vec3 sky_light(vec3 direction) {
    return sky_gradient(direction.y);
}

// For a mirror. It is sharp, but has no sun's disc, since highlights draw that.
vec3 sky_seen(vec3 direction) {
    return sky_gradient(direction.y);
}

// For the camera, with the sun's disc.
vec3 sky_background(vec3 direction) {
    return sky_gradient(direction.y);
}

// The mean over the diffuse lobe of a surface. A gradient is linear in direction, so its mean over a lobe is exactly
// its value at the lobe's mean direction.
vec3 sky_diffuse(vec3 normal) {
    return sky_gradient(normal.y * (2.0 / 3.0));
}

// The mean over a specular lobe. `lobe` is the mean of its directions, and so is shorter the wider it is.
vec3 sky_specular(vec3 lobe, float roughness) {
    return sky_gradient(lobe.y);
}
