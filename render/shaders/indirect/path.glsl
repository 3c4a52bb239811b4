// One path of light, followed backwards from a surface. At each bounce it asks a sun, a lamp and an emitter for their
// light, and then goes on in a random direction, until it escapes to the sky or has grown faint.
#include "rays/bounce.glsl"
#include "rays/leaving.glsl"
#include "sky/sky.glsl"
#include "lighting/specular_table.glsl"
#include "indirect/lights.glsl"
#include "indirect/origin.glsl"
#include "indirect/sampling.glsl"

const int MAX_BOUNCES = 20;
// The origin and the first bounce ask every kind of light.
const int THOROUGH_BOUNCES = 2;
// A path that carries less than this may end, and is made brighter if it does not.
const float FAINT = 0.25;
// Lights are seen in a bounce's metal at no less than this roughness. Sharp caustics would show only as sparks.
const float CAUSTIC_ROUGHNESS = 0.5;

// The rays of one bounce, in the order in which they are traced.
const uint TO_SUN = 1u;
const uint TO_LAMP = 2u;
const uint TO_EMITTER = 4u;
const uint ONWARDS = 8u;

struct PathSample {
    vec3 radiance;
    vec3 heading; // the directions from which it came, each times its brightness
    float weight; // in the mean over the lobe
    bool sees_sky; // with its first ray
};

// A surface that a path has reached. It is either diffuse or metal.
struct Vertex {
    TracedRay ray; // its `own_normal` is the geometric one
    vec3 normal;
    vec3 to_eye;
    vec3 color;
    float roughness; // 0 if it is diffuse
    bool receives_shadows;
};

// A dielectric's faint specular lobe is counted as diffuse.
Vertex vertex_at(Bounce bounce, vec3 to_eye, float random) {
    vec4 table = specular_row(dot(bounce.normal, to_eye), bounce.roughness);
    bool is_metal = random < bounce.metallic;
    vec3 color = is_metal ? bounce.base_color : min(bounce.base_color + 0.04 * table.x + table.y, 1.0);
    TracedRay ray = TracedRay(bounce.position, to_eye, FARTHEST, bounce.slot, bounce.normal, 0.0, false);
    return Vertex(ray, bounce.normal, to_eye, color, is_metal ? bounce.roughness : 0.0, bounce.receives_shadows);
}

vec3 reflected_by(Vertex vertex, LightChoice light) {
    Brdf metal = make_brdf(vertex.normal, vertex.to_eye, vertex.color, 1.0, max(vertex.roughness, CAUSTIC_ROUGHNESS));
    vec3 from_metal = reflected(metal, light.to_light) / max(dot(vertex.normal, light.to_light), 1e-3);
    return light.illuminance * (vertex.roughness == 0.0 ? vertex.color / PI : from_metal);
}

// The next direction. What comes from there is multiplied by `tint` and by `unmasked`.
vec3 scatter(Vertex vertex, vec2 random, out vec3 tint, out float unmasked) {
    vec3 direction;
    if (vertex.roughness == 0.0) {
        direction = diffuse_direction(vertex.normal, random);
        tint = vertex.color;
        unmasked = 1.0;
    } else {
        vec3 facet = facet_normal(vertex.normal, vertex.to_eye, vertex.roughness, random);
        direction = reflect(-vertex.to_eye, facet);
        float cosine = max(dot(direction, vertex.normal), 0.0);
        float alpha = vertex.roughness * vertex.roughness;
        tint = fresnel(vertex.color, dot(vertex.to_eye, facet));
        unmasked = 2.0 * cosine * masking(cosine, alpha * alpha);
    }
    return kept_above(direction, vertex.ray.own_normal);
}

// The origin's own direct light is left out, since shading has that. The light of emitters is not.
PathSample follow_path(PathOrigin origin, ivec3 cell, uint frame_number) {
    TracedRay first = TracedRay(origin.start, origin.normal, FARTHEST, origin.own_slot, origin.geometric_normal,
                                origin.own_depth, false);
    Vertex vertex = Vertex(first, origin.normal, origin.to_eye, vec3(1.0), origin.roughness, true);
    // One evenly spread number decides where the path ends, which leaves less noise than a new one at each bounce.
    float fate = golden_lattice(cell.xy, frame_number);
    float survived = 1.0;
    uint state = random_state(cell, frame_number);
    vec3 sum = vec3(0.0), carried = vec3(1.0);
    vec3 first_direction = vec3(0.0), first_aim = vec3(0.0), first_aimed = vec3(0.0);
    float weight = 0.0, last_step = 0.0;
    int bounces = 0;
    bool goes_on, sees_sky = false;
    divergent_do {
        vec4 random = random4(state), chances = random4(state);
        if (bounces == 0) random = lattice(cell.xy, frame_number).xyyx;
        vec3 position = vertex.ray.start;
        uint wanted = 0u;

        LightChoice sun = LightChoice(vertex.normal, 0.0, vec3(0.0)), lamp = sun;
        if (SUNS != 0u && bounces > 0) sun = choose_sun(vertex.normal, chances.x);
        if (LAMPS && bounces > 0) lamp = choose_lamp(position, vertex.normal, last_step, chances.xy);
        vec3 from_sun = SUNS != 0u ? carried * reflected_by(vertex, sun) : vec3(0.0);
        vec3 from_lamp = LAMPS ? carried * reflected_by(vertex, lamp) : vec3(0.0);
        if (vertex.receives_shadows) wanted |= (sun.reach > 0.0 ? TO_SUN : 0u) | (lamp.reach > 0.0 ? TO_LAMP : 0u);

        // A diffuse surface can find an emitter in two ways, which are weighed by the balance heuristic.
        EmitterChoice choice = EmitterChoice(0, 0.0, 0.0);
        Emitter emitter;
        vec3 aim = vertex.normal, per_emission = vec3(0.0);
        if (EMITTERS && vertex.roughness == 0.0) {
            choice = choose_emitter(position, vertex.normal, chances.z);
            emitter = emitter_at(choice.index);
            vec4 aimed = aim_at(emitter, position, vec3(random.zw, fract(chances.z * 256.0)));
            float diffuse_density = dot(aimed.xyz, vertex.normal) / PI;
            aim = aimed.xyz;
            per_emission = carried * vertex.color * (diffuse_density / (diffuse_density + choice.chance * aimed.w));
            bool is_above = diffuse_density > 0.0 && dot(aim, vertex.ray.own_normal) > 0.0;
            if (is_above && choice.chance * aimed.w > 0.0) wanted |= TO_EMITTER;
        }

        // Light that bounces this often is smooth, so one ray stands for all those to lights.
        float asked = float(bitCount(wanted));
        if (bounces >= THOROUGH_BOUNCES && asked > 1.0) {
            uint rest = wanted;
            float pick = fract(chances.y * 256.0) * asked;
            if (pick >= 1.0) rest &= rest - 1u;
            if (pick >= 2.0) rest &= rest - 1u;
            uint kept = rest & -rest;
            if ((wanted & TO_SUN) != 0u) from_sun *= kept == TO_SUN ? asked : 0.0;
            if ((wanted & TO_LAMP) != 0u) from_lamp *= kept == TO_LAMP ? asked : 0.0;
            per_emission *= asked;
            wanted = kept;
        }

        vec3 tint;
        float unmasked;
        vec3 onwards = scatter(vertex, random.xy, tint, unmasked);
        if (bounces == 0) {
            weight = unmasked;
            first_direction = onwards;
        } else {
            carried *= tint * unmasked;
        }
        float survival = min(max(max(carried.r, carried.g), carried.b) / FAINT, 1.0);
        survived *= survival;
        goes_on = fate < survived && unmasked > 0.0 && bounces < MAX_BOUNCES;
        carried /= max(survival, 1e-9);
        if (goes_on) wanted |= ONWARDS;

        // All rays go through one call, so that lanes with different ones to trace still work together.
        Hit hit = Hit(0.0, NOTHING, 0u), aimed_hit = hit;
        if (wanted != 0u) {
            do {
                uint kind = wanted & -wanted;
                TracedRay ray = vertex.ray;
                ray.direction = kind == TO_SUN ? sun.to_light : kind == TO_LAMP ? lamp.to_light
                              : kind == TO_EMITTER ? aim : onwards;
                ray.reach = kind == TO_LAMP ? lamp.reach : FARTHEST;
                ray.is_shadow = kind < TO_EMITTER;
                hit = trace(ray);
                if (kind == TO_SUN && !has_escaped(hit)) from_sun = vec3(0.0);
                if (kind == TO_LAMP && !has_escaped(hit)) from_lamp = vec3(0.0);
                if (kind == TO_EMITTER) aimed_hit = hit;
                wanted -= kind;
            } while (wanted != 0u);
        }
        sum += from_sun + from_lamp;
        if (EMITTERS && aimed_hit.instance != NOTHING && aimed_hit.instance == emitter.instance) {
            vec3 light = per_emission * bounce_at(position, aim, aimed_hit).emissive;
            if (bounces == 0) {
                first_aim = aim;
                first_aimed = light;
            } else {
                sum += light;
            }
        }

        if (goes_on && has_escaped(hit)) sum += carried * sky_light(onwards);
        if (bounces == 0) sees_sky = goes_on && has_escaped(hit);
        goes_on = goes_on && hit.instance != NOTHING;
        if (goes_on) {
            Bounce bounce = bounce_at(position, onwards, hit);
            if (EMITTERS && choice.total_weight > 0.0 && brightness(bounce.emissive) > 0.0) {
                float diffuse_density = max(dot(onwards, vertex.normal) / PI, 1e-6);
                float other = aimed_density(hit.instance, position, vertex.normal, onwards, choice.total_weight);
                bounce.emissive *= diffuse_density / (diffuse_density + other);
            }
            sum += carried * bounce.emissive;
            vertex = vertex_at(bounce, -onwards, chances.w);
            last_step = hit.distance;
        }
        bounces++;
    } while (goes_on);

    sum = clamp(sum * origin.gain, 0.0, FARTHEST);
    first_aimed = min(first_aimed * origin.gain, FARTHEST);
    vec3 heading = first_direction * brightness(sum) + first_aim * brightness(first_aimed);
    return PathSample(sum + first_aimed, heading, weight, sees_sky);
}
