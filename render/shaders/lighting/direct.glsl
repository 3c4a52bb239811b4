// The light of suns and lamps. Include this through a file that defines the two functions for shadows.
#include "scene/surface.glsl"
#include "lighting/features.glsl"
#include "lighting/brdf.glsl"
#include "lighting/lamps.glsl"
#include "lighting/shadow.glsl"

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
    vec3 lift = p.normal * (curved * pixel_size_at(p.position));
    return Receiver(p.position, p.geometric_normal, lift, p.receives_shadows);
}

float sun_visibility(uint sun, Receiver receiver);
// `offset` leads from the lamp to the point, and `range` is its length.
float lamp_visibility(int record, vec3 offset, float range, Receiver receiver);

bool is_partial(float lit) {
    return lit > 0.0 && lit < 0.9995;
}

vec3 sunlight(Brdf brdf, Receiver receiver) {
    vec3 sum = vec3(0.0);
    uint next = 0u;
    do {
        uint sun = SUNS == 1u ? 0u : next;
        vec3 to_light = frame.suns[sun].to_light;
        vec3 light = frame.suns[sun].color.rgb * reflected(brdf, to_light);
        if (SUN_SHADOWS && receiver.shadowed && dot(brdf.normal, to_light) > 0.0) {
            light *= sun_visibility(sun, receiver);
        }
        sum += light;
    } while (SUNS > 1u && ++next < non_uniform(frame.sun_count));
    return sum;
}

vec3 light_of_lamp(Lamp lamp, vec3 from_anchor, Brdf brdf, Receiver receiver) {
    vec3 offset = from_anchor - lamp.position;
    float distance_squared = max(dot(offset, offset), 1e-4);
    float nearness = inversesqrt(distance_squared);
    vec3 to_light = offset * -nearness;
    float falloff = lamp_fade(lamp, distance_squared, to_light) * nearness * nearness;
    if (falloff * dot(brdf.normal, to_light) <= 0.0) return vec3(0.0);
    if (LAMP_SHADOWS && receiver.shadowed && lamp.shadow_record >= 0) {
        falloff *= lamp_visibility(lamp.shadow_record, offset, 1.0 / nearness, receiver);
    }
    return lamp.power * falloff * reflected(brdf, to_light);
}

vec3 lamplight(Brdf brdf, Receiver receiver) {
    vec3 from_anchor = receiver.position + frame.from_anchor;
    vec3 sum = vec3(0.0);
    uint grid = 0u;
    do {
        ivec2 run = cluster_at(grid, from_anchor);
        if (run.x < run.y) {
            do {
                sum += light_of_lamp(lamp_at(int(texelFetch(lamp_clusters, run.x).x)), from_anchor, brdf, receiver);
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
