// The specialisation constants of a shading pipeline; `Features` in lighting/uniforms.rs. A software device runs both
// sides of every branch, so a feature that a level does not use must be compiled out. It also runs a `for` loop's body
// one extra time, which is why the hot loops here are `do` loops.

const uint MODE_LIT = 0u;
const uint MODE_DIRECT = 1u;
const uint MODE_BASE_COLOR = 2u;
const uint MODE_NORMAL = 3u;
const uint MODE_ROUGHNESS = 4u;
const uint MODE_METALLIC = 5u;
const uint MODE_OCCLUSION = 6u;
const uint MODE_CASCADES = 7u;
const uint MODE_LIGHT_COUNT = 8u;

layout(constant_id = 0) const uint MODE = 0u;
layout(constant_id = 1) const uint POOLS = 0u;
layout(constant_id = 2) const bool VERTEX_COLORS = false;
layout(constant_id = 3) const uint SUNS = 0u; // 2 stands for any more than one
layout(constant_id = 4) const bool SUN_SHADOWS = false;
layout(constant_id = 5) const bool LAMPS = false;
layout(constant_id = 6) const bool SPOTS = false;
layout(constant_id = 7) const bool LAMP_SHADOWS = false;
layout(constant_id = 8) const bool PROBES = false;
layout(constant_id = 9) const bool BY_THE_METRE = false;
// 10 and 11 are in sky/uniforms.glsl, 12 to 16 in indirect/features.glsl, and 17 in textures/layer_weights.glsl.
