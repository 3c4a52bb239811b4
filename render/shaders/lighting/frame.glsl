// The lighting uniforms of one view; `FrameLights` in lighting/uniforms.rs. Positions are relative to the view's
// origin.

struct Cascade {
    vec4 sphere;        // the region that it covers
    vec4 map;           // the map's centre along the sun's right and up, its far end along the light, texels per metre
    vec4 tile;          // the tile's centre in the atlas, depth per metre
};

struct Sun {
    vec3 to_light;
    uint cascade_count;
    vec4 color;
    vec4 right;
    vec4 up;
    vec4 shadow_params; // depth, slope and normal bias; filter radius
    Cascade cascades[4];
};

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
    vec3 sky_horizon;
    float exposure;
    vec3 sky_rise;      // what is added straight up
    uint sun_count;
    vec3 from_anchor;   // the view's origin, in the space of the lamps
    uint grid_count;
    vec2 atlas_texel;
    uint probe_count;
    uint capturing;
    vec4 pixel_size;    // x, plus y for each metre from the eye
    LightGrid grids[6];
    Sun suns[16];
    Probe probes[32];
} frame;

// Returns `value`, but hides from the compiler that it is uniform. If a branch or a loop depends only on uniforms,
// lavapipe may recompile the whole shader for their values, at every dispatch.
uint non_uniform(uint value) {
    return value + gl_GlobalInvocationID.z;
}

vec3 sky(float up) {
    return frame.sky_horizon + frame.sky_rise * up;
}
