// The sky and the fog of a world, for one view; `SkyUniforms` and `SkyFeatures` in sky/uniforms.rs.

layout(constant_id = 10) const bool SKY_MAP = false; // the sky is an image, and not a gradient
layout(constant_id = 11) const bool FOG = false;

layout(binding = auto, std140) uniform SkyUniforms {
    vec3 horizon;
    vec3 rise; // what the gradient adds straight up
    vec3 mean; // the mean radiance over all directions, without any sun
} sky;
