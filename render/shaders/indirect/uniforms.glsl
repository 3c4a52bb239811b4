// The parts of the lighting uniforms that only traced light uses.

// `RayUniforms` in scene/rays.rs. Rays start from points that are relative to the eye.
struct RayScene {
    vec3 eye_high;
    uint root;
    vec3 eye_low;
    vec3 from_anchor; // the eye, in the space of the instances' BVH
};

struct Disturbance {
    vec4 sphere;
    float amount;
};

// `Grid` in lighting/indirect/cells.rs.
struct Grid {
    ivec2 picture;
    ivec2 cells;
    int stride; // the pixels along a cell's side
    int layers;
};

// `TracingUniforms` in lighting/indirect/uniforms.rs.
struct Tracing {
    mat4 previous_clip; // from a point that is relative to this frame's eye
    vec3 eye_shift;     // since the last frame
    uint disturbance_count;
    Grid grid;
    Grid previous_grid;
    uint emitter_count;
    float phase;        // differs for each accumulated frame
    Disturbance disturbances[16];
};
