// The lighting uniforms of one view; `FrameLights` in lighting/uniforms.rs. Positions are relative to the view's
// origin.
#include "lighting/sun.glsl"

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
    LightGrid grids[6];
    Sun suns[16];
    Probe probes[32];
} frame;

// Returns `value`, but hides from the compiler that it is uniform. If a branch or a loop depends only on uniforms,
// lavapipe may recompile the whole shader for their values, at every dispatch.
uint non_uniform(uint value) {
    return value + gl_GlobalInvocationID.z;
}
