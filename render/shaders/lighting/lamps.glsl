// Finding the lamps near a point, and how their light fades. Positions are relative to the lamps' anchor.
#include "lighting/features.glsl"
#include "lighting/frame.glsl"

// Three texels a lamp, written by lighting/lights.rs.
layout(binding = auto) uniform samplerBuffer lamps;
layout(binding = auto) uniform usamplerBuffer lamp_clusters;

// To a ray, nothing this near a lamp shadows it, so one that lies in a surface still shines.
const float BULB_RADIUS_M = 0.01;

struct Lamp {
    vec3 position;
    float per_range_squared;
    vec3 power;
    int shadow_record; // or -1
    vec4 cone;
};

Lamp lamp_at(int index) {
    vec4 place = texelFetch(lamps, 3 * index), power = texelFetch(lamps, 3 * index + 1);
    return Lamp(place.xyz, place.w, power.rgb, int(power.w), SPOTS ? texelFetch(lamps, 3 * index + 2) : vec4(0.0));
}

// The share of a lamp's light that its range and its cone leave.
float lamp_fade(Lamp lamp, float distance_squared, vec3 to_light) {
    float used = distance_squared * lamp.per_range_squared;
    float fade = max(1.0 - used * used, 0.0);
    float inside = SPOTS ? clamp(lamp.cone.w - dot(lamp.cone.xyz, to_light), 0.0, 1.0) : 1.0;
    return fade * fade * inside * inside * (3.0 - 2.0 * inside);
}

// The run of `lamp_clusters` that lists the lamps near a point.
ivec2 cluster_at(uint index, vec3 from_anchor) {
    LightGrid grid = frame.grids[index];
    vec3 cells = vec3(grid.cells);
    vec3 at = floor((from_anchor - grid.corner) * grid.cells_per_metre);
    at = clamp(at - cells * floor((at + 0.5) / cells), vec3(0.0), cells - 1.0);
    int word = int(grid.first_word) + int((at.z * cells.y + at.y) * cells.x + at.x);
    return ivec2(texelFetch(lamp_clusters, word).x, texelFetch(lamp_clusters, word + 1).x);
}
