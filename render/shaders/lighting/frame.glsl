// The lighting uniforms of one view; `FrameLights` in lighting/uniforms.rs. Positions are relative to the view's
// origin.
#include "scene/loops.glsl"
#include "lighting/sun.glsl"
#include "indirect/uniforms.glsl"

struct LightGrid {
    vec3 corner;
    float cells_per_metre;
    uvec3 cells;
    uint first_word;
};

struct Probe {
    vec3 center;
    float radius;
    vec3 captured_at;
    float intensity;
    uint cube;
    uint rank;          // equal for equal priorities
    float first_level;  // the sharpest mip that its resolution fills
    float last_level;
};

layout(binding = auto, std140) uniform FrameLights {
    vec3 from_anchor;   // the view's origin, in the space of the lamps
    uint grid_count;
    vec2 atlas_texel;
    uint probe_count;
    uint capturing;
    vec2 pixel_size;    // x, plus y for each metre from the eye
    float exposure;
    uint sun_count;
    RayScene rays;
    Tracing tracing;
    LightGrid grids[6];
    Sun suns[16];
    Probe probes[32];
} frame;

// Returns `value`, but hides from the compiler that it is uniform. If a branch or a loop depends only on uniforms,
// lavapipe may recompile the whole shader for their values, at every dispatch.
uint non_uniform(uint value) {
    return value + gl_GlobalInvocationID.z;
}

float pixel_size_at(vec3 position) {
    return frame.pixel_size.x + frame.pixel_size.y * length(position);
}

float probe_weight(uint probe, vec3 position) {
    float t = max(1.0 - distance(position, frame.probes[probe].center) / frame.probes[probe].radius, 0.0);
    return t * t * (3.0 - 2.0 * t);
}
