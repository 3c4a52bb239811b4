// The sky and the fog of a world, for one view; `SkyUniforms` and `SkyFeatures` in sky/uniforms.rs.

const uint SKY_GRADIENT = 0u;
const uint SKY_PHYSICAL = 1u;
const uint SKY_IMAGE = 2u;

layout(constant_id = 10) const uint SKY_KIND = 0u;
layout(constant_id = 11) const bool FOG = false;

struct FogSettings {
    vec3 color;
    float density;      // for each metre, at the fog's height and below
    vec3 glow;
    float falloff;      // of the density's logarithm, for each metre above that
    vec3 to_sun;
    float eye_height;   // above the fog's height
    vec3 sun_lux;
    float asymmetry;
    vec3 parallel_rays; // their direction in an orthographic view, or else zero
    float start;
};

layout(binding = auto, std140) uniform SkyUniforms {
    vec3 mean;          // the mean radiance over all directions, without any sun
    float unit;         // the radiance of a texel of 1
    vec3 linear[3];     // `Harmonics` in sky/light_map.rs
    vec3 quadratic[6];
    vec2 turn_sin_cos;  // the angle about the vertical from the sky's own frame to the world's
    float turn;         // the same, in full turns
    float pixel_radians;
    vec3 to_sun;
    float sun_radius;
    vec3 sun_disc;      // its radiance; for an image, for each unit of alpha
    float stars;
    float rows_per_radian;
    FogSettings fog;
} sky;
