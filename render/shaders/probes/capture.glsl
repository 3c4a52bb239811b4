// A probe's capture: six faces side by side, shaded under a white sky so that `indirect` holds each texel's albedo.
// Light is then bounced between patches of it, without drawing the level again.
#include "probes/layout.glsl"
#include "lighting/shaded.glsl"

const float PI = 3.14159265;
const int PATCHES_ACROSS = 16;
const int PATCHES = 6 * PATCHES_ACROSS * PATCHES_ACROSS;

// Rows of `patches`, each PATCHES long. The first four are as captured; the rest are what the nodes gather.
const int PATCH_POSITION = 0 * PATCHES; // w: 1 for a surface, 0 for sky
const int PATCH_NORMAL = 1 * PATCHES;   // w: solid angle
const int PATCH_DIRECT = 2 * PATCHES;
const int PATCH_ALBEDO = 3 * PATCHES;
const int SENDER_POSITION = 4 * PATCHES; // w: area
const int SENDER_NORMAL = 5 * PATCHES;
const int SENDER_RADIANCE = 6 * PATCHES;

// `BakeSettings` in lighting/probes/bake.rs.
layout(push_constant) uniform BakeSettings {
    vec3 sky_horizon;
    float radius;
    vec3 sky_rise;
    uint cube;
    int resolution;
    uint bounced;     // whether the nodes hold light yet
    float level;
    float last_level;
} settings;

// Where a point of a cube map's face lies, for `at` from 0 to 1; `FACE_AXES` in lighting/probes/mod.rs.
vec3 cube_point(int face, vec2 at) {
    vec2 p = at * 2.0 - 1.0;
    float side = (face & 1) == 0 ? 1.0 : -1.0;
    if (face < 2) return vec3(side, -p.y, -p.x * side);
    return face < 4 ? vec3(p.x, side, p.y * side) : vec3(p.x * side, -p.y, side);
}
