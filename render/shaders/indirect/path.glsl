// One path of light, followed backwards from a surface. At each bounce it asks a sun, a lamp and an emitter for their
// light, and then goes on in a random direction, until it escapes to the sky or has grown faint.
#include "sky/sky.glsl"
#include "indirect/origin.glsl"
#include "indirect/vertex.glsl"

const int MAX_BOUNCES = 20;
// The origin and the first bounce ask every kind of light. Later light is smooth, so one ray stands for all.
const int THOROUGH_BOUNCES = 2;
// A path that carries less than this may end, and is made brighter if it does not.
const float FAINT = 0.25;

// The rays of one bounce, in the order in which they are traced.
const uint TO_SUN = 1u;
const uint TO_LAMP = 2u;
const uint TO_EMITTER = 4u;
const uint ONWARDS = 8u;

struct PathSample {
    vec3 radiance;
    vec3 heading;  // the directions from which it came, each times its brightness
    float weight;  // in the mean over the lobe
    bool sees_sky; // with its first ray
};

// The lights that a vertex asks, and what it reflects of each if the ray gets there.
struct Asking {
    uint rays;
    vec3 to_sun;
    vec3 from_sun;
    vec3 to_lamp;
    float lamp_reach;
    vec3 from_lamp;
    vec3 to_emitter;
    uint emitter_instance;
    vec3 per_emission;
    float emitter_weights; // their sum, or 0 if none was chosen
};

void ask_sun_and_lamp(inout Asking asking, Vertex vertex, float last_step, vec2 random) {
    if (SUNS != 0u) {
        LightChoice sun = choose_sun(vertex.normal, random.x);
        asking.to_sun = sun.to_light;
        asking.from_sun = reflected_by(vertex, sun);
        if (vertex.receives_shadows && sun.reach > 0.0) asking.rays |= TO_SUN;
    }
    if (LAMPS) {
        LightChoice lamp = choose_lamp(vertex.ray.start, vertex.normal, last_step, random);
        asking.to_lamp = lamp.to_light;
        asking.lamp_reach = lamp.reach;
        asking.from_lamp = reflected_by(vertex, lamp);
        if (vertex.receives_shadows && lamp.reach > 0.0) asking.rays |= TO_LAMP;
    }
}

// A diffuse surface can also find an emitter by chance. The two ways are weighed by the balance heuristic.
void ask_emitter(inout Asking asking, Vertex vertex, vec2 spot, float random) {
    EmitterChoice choice = choose_emitter(vertex.ray.start, vertex.normal, random);
    Emitter emitter = emitter_at(choice.index);
    vec4 aimed = aim_at(emitter, vertex.ray.start, vec3(spot, fract(random * 256.0)));
    float density = choice.chance * aimed.w, by_chance = dot(aimed.xyz, vertex.normal) / PI;
    asking.emitter_weights = choice.total_weight;
    if (density > 0.0 && by_chance > 0.0 && dot(aimed.xyz, vertex.ray.own_normal) > 0.0) {
        asking.rays |= TO_EMITTER;
        asking.to_emitter = aimed.xyz;
        asking.emitter_instance = emitter.instance;
        asking.per_emission = vertex.color * (by_chance / (by_chance + density));
    }
}

// The share of an emitter's light that counts when the path itself has found it.
float unaimed_share(Asking asking, Vertex vertex, vec3 direction, uint instance) {
    float by_chance = max(dot(direction, vertex.normal) / PI, 1e-6);
    float density = aimed_density(instance, vertex.ray.start, vertex.normal, direction, asking.emitter_weights);
    return by_chance / (by_chance + density);
}

void keep_one_ray(inout Asking asking, float random) {
    float count = float(bitCount(asking.rays));
    uint rest = asking.rays;
    if (random * count >= 1.0) rest &= rest - 1u;
    if (random * count >= 2.0) rest &= rest - 1u;
    uint kept = rest & -rest;
    if ((asking.rays & TO_SUN) != 0u) asking.from_sun *= kept == TO_SUN ? count : 0.0;
    if ((asking.rays & TO_LAMP) != 0u) asking.from_lamp *= kept == TO_LAMP ? count : 0.0;
    asking.per_emission *= count;
    asking.rays = kept;
}

// Puts out the lights that are hidden, and returns the last ray's hit. All rays go through one call, so that lanes with
// different ones to trace still work together.
Hit trace_rays(inout Asking asking, TracedRay ray, vec3 onwards, out Hit on_emitter) {
    Hit hit = Hit(0.0, NOTHING, 0u);
    on_emitter = hit;
    uint left = asking.rays;
    if (left != 0u) {
        do {
            uint kind = left & -left;
            ray.direction = kind == TO_SUN ? asking.to_sun : kind == TO_LAMP ? asking.to_lamp
                          : kind == TO_EMITTER ? asking.to_emitter : onwards;
            ray.reach = kind == TO_LAMP ? asking.lamp_reach : FARTHEST;
            ray.is_shadow = kind < TO_EMITTER;
            hit = trace(ray);
            if (kind == TO_SUN && !has_escaped(hit)) asking.from_sun = vec3(0.0);
            if (kind == TO_LAMP && !has_escaped(hit)) asking.from_lamp = vec3(0.0);
            if (kind == TO_EMITTER && hit.instance == asking.emitter_instance) on_emitter = hit;
            left -= kind;
        } while (left != 0u);
    }
    return hit;
}

// The origin's own direct light is left out, since shading has that. The light of emitters is not.
PathSample follow_path(PathOrigin origin, ivec3 cell, uint frame_number) {
    TracedRay first = TracedRay(origin.start, origin.normal, FARTHEST, origin.own_slot, origin.geometric_normal,
                                origin.own_depth, false);
    Vertex vertex = Vertex(first, origin.normal, origin.to_eye, vec3(1.0), origin.roughness, true);
    PathSample found = PathSample(vec3(0.0), vec3(0.0), 0.0, false);
    uint state = random_state(cell, frame_number);
    // One evenly spread number decides where the path ends, which leaves less noise than a new one at each bounce.
    float fate = golden_lattice(cell.xy, frame_number), survived = 1.0;
    vec3 first_direction = vec3(0.0), carried = vec3(origin.gain);
    float last_step = 0.0;
    int bounces = 0;
    bool goes_on;
    divergent_do {
        vec4 random = random4(state), chances = random4(state);
        if (bounces == 0) random = lattice(cell.xy, frame_number).xyyx;
        const vec3 NONE = vec3(0.0);
        Asking asking = Asking(0u, NONE, NONE, NONE, 0.0, NONE, NONE, NOTHING, NONE, 0.0);
        if (bounces > 0) ask_sun_and_lamp(asking, vertex, last_step, chances.xy);
        if (EMITTERS && vertex.roughness == 0.0) ask_emitter(asking, vertex, random.zw, chances.z);
        if (bounces >= THOROUGH_BOUNCES) keep_one_ray(asking, fract(chances.y * 256.0));

        vec3 tint;
        float unmasked;
        vec3 onwards = scatter(vertex, random.xy, tint, unmasked);
        vec3 carried_on = bounces == 0 ? carried : carried * tint * unmasked;
        float survival = min(max(max(carried_on.r, carried_on.g), carried_on.b) / (FAINT * origin.gain + 1e-9), 1.0);
        survived *= survival;
        goes_on = fate < survived && unmasked > 0.0 && bounces < MAX_BOUNCES;
        if (goes_on) asking.rays |= ONWARDS;

        Hit on_emitter;
        Hit hit = trace_rays(asking, vertex.ray, onwards, on_emitter);
        vec3 aimed = vec3(0.0);
        if (EMITTERS && on_emitter.instance != NOTHING) {
            aimed = asking.per_emission * bounce_at(vertex.ray.start, asking.to_emitter, on_emitter).emissive;
        }
        vec3 light = carried * (asking.from_sun + asking.from_lamp + aimed);
        if (bounces == 0) {
            found = PathSample(NONE, asking.to_emitter * brightness(light), unmasked, goes_on && has_escaped(hit));
            first_direction = onwards;
        }
        found.radiance += light;
        found.heading += bounces == 0 ? NONE : first_direction * brightness(light);

        carried = carried_on / max(survival, 1e-9);
        light = goes_on && has_escaped(hit) ? sky_light(onwards) : NONE;
        goes_on = goes_on && hit.instance != NOTHING;
        if (goes_on) {
            Bounce bounce = bounce_at(vertex.ray.start, onwards, hit);
            light = bounce.emissive;
            if (EMITTERS && asking.emitter_weights > 0.0 && brightness(light) > 0.0) {
                light *= unaimed_share(asking, vertex, onwards, hit.instance);
            }
            vertex = vertex_at(bounce, -onwards, chances.w);
            last_step = hit.distance;
        }
        found.radiance += carried * light;
        found.heading += first_direction * brightness(carried * light);
        bounces++;
    } while (goes_on);

    // The sums could not hold the square of more.
    float excess = max(brightness(found.radiance) / FARTHEST, 1.0);
    return PathSample(max(found.radiance, 0.0) / excess, found.heading / excess, found.weight, found.sees_sky);
}
