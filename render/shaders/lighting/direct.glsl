// The light of suns and lamps.
#include "scene/surface.glsl"
#include "lighting/features.glsl"
#include "lighting/brdf.glsl"
#include "lighting/shadow.glsl"

// Three texels a lamp, written by lighting/lights.rs.
layout(binding = auto) uniform samplerBuffer lamps;
layout(binding = auto) uniform usamplerBuffer lamp_clusters;

struct Receiver {
    vec3 position;
    vec3 normal;
    vec3 lift; // added to the position when shadows are looked up
    bool shadowed;
};

// A coarse LOD may lie up to a pixel inside a curved surface, while a shadow map with finer texels has a finer LOD. The
// lift keeps such a surface from shadowing itself.
Receiver make_receiver(SurfacePoint p) {
    float curved = min(200.0 * length(cross(p.normal, p.geometric_normal)), 1.0);
    float pixel = frame.pixel_size.x + frame.pixel_size.y * length(p.position);
    return Receiver(p.position, p.geometric_normal, p.normal * (curved * pixel), p.receives_shadows);
}

vec3 sunlight(Brdf brdf, Receiver receiver) {
    vec3 sum = vec3(0.0);
    uint next = 0u;
    do {
        uint sun = SUNS == 1u ? 0u : next;
        vec3 to_light = frame.suns[sun].to_light;
        vec3 light = frame.suns[sun].color.rgb * reflected(brdf, to_light);
        if (SUN_SHADOWS && receiver.shadowed && dot(brdf.normal, to_light) > 0.0) {
            light *= sun_shadow(sun, receiver.position + receiver.lift, receiver.normal);
        }
        sum += light;
    } while (SUNS > 1u && ++next < non_uniform(frame.sun_count));
    return sum;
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

vec3 light_of_lamp(int lamp, vec3 from_anchor, Brdf brdf, Receiver receiver) {
    vec4 place = texelFetch(lamps, 3 * lamp);     // w: 1 / range squared
    vec4 power = texelFetch(lamps, 3 * lamp + 1); // w: its shadow record, or -1
    vec3 offset = from_anchor - place.xyz;
    float distance_squared = max(dot(offset, offset), 1e-4);
    float nearness = inversesqrt(distance_squared);
    vec3 to_light = offset * -nearness;

    float used = distance_squared * place.w;
    float fade = max(1.0 - used * used, 0.0) * nearness;
    float falloff = fade * fade;
    if (SPOTS) {
        vec4 cone = texelFetch(lamps, 3 * lamp + 2);
        float inside = clamp(cone.w - dot(cone.xyz, to_light), 0.0, 1.0);
        falloff *= inside * inside * (3.0 - 2.0 * inside);
    }
    if (falloff * dot(brdf.normal, to_light) <= 0.0) return vec3(0.0);
    if (LAMP_SHADOWS && receiver.shadowed && power.w >= 0.0) {
        falloff *= lamp_shadow(int(power.w), offset + receiver.lift, 1.0 / nearness, receiver.normal);
    }
    return power.rgb * falloff * reflected(brdf, to_light);
}

vec3 lamplight(Brdf brdf, Receiver receiver) {
    vec3 from_anchor = receiver.position + frame.from_anchor;
    vec3 sum = vec3(0.0);
    uint grid = 0u;
    do {
        ivec2 run = cluster_at(grid, from_anchor);
        if (run.x < run.y) {
            do {
                sum += light_of_lamp(int(texelFetch(lamp_clusters, run.x).x), from_anchor, brdf, receiver);
            } while (++run.x < run.y);
        }
    } while (++grid < non_uniform(frame.grid_count));
    return sum;
}

vec3 direct_light(Brdf brdf, Receiver receiver) {
    vec3 sum = vec3(0.0);
    if (SUNS != 0u) sum += sunlight(brdf, receiver);
    if (LAMPS) sum += lamplight(brdf, receiver);
    return sum;
}
