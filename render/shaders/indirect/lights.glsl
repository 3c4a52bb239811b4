// Choosing one sun and one lamp for a bounce, each by the light that it gives if nothing is in the way.
#include "lighting/lamps.glsl"
#include "indirect/emitters.glsl"

// Of a longer list of lamps, only every so many is looked at.
const int LAMP_CANDIDATES = 12;
// A lamp close to a wall makes a spot so small and bright that paths seldom find it. So for bounced light, what falls
// on a disc under the lamp is spread evenly over it. Its radius is this share of the path's last step.
const float HOT_SPOT = 0.1;

struct LightChoice {
    vec3 to_light;
    float reach; // of the shadow ray, or 0 if it needs none
    // The illuminance on the surface, divided by the chance of this choice.
    vec3 illuminance;
};

float brightness(vec3 color) {
    return max(color.r + color.g + color.b, 0.0);
}

LightChoice choose_sun(vec3 normal, float random) {
    LightChoice choice = LightChoice(normal, 0.0, vec3(0.0));
    float total = 0.0;
    uint next = 0u;
    do {
        uint sun = SUNS == 1u ? 0u : next;
        vec3 illuminance = frame.suns[sun].color.rgb * max(dot(normal, frame.suns[sun].to_light), 0.0);
        if (is_picked(brightness(illuminance), total, random)) {
            float reach = frame.suns[sun].cascade_count != 0u ? FARTHEST : 0.0;
            choice = LightChoice(frame.suns[sun].to_light, reach, illuminance / brightness(illuminance));
        }
    } while (SUNS > 1u && ++next < non_uniform(frame.sun_count));
    choice.illuminance *= total;
    return choice;
}

// The illuminance for each candela. `offset` leads to the lamp, and `radius` is that of the hot spot.
float spread_falloff(Lamp lamp, vec3 offset, vec3 normal, float radius) {
    float height = dot(offset, normal);
    vec3 sideways = offset - normal * height;
    float apart_squared = max(dot(offset, offset), 1e-8);
    float apart = sqrt(apart_squared);
    float share = dot(sideways, sideways) / (radius * radius);
    // The disc's solid angle over 2 pi, in a form that stays exact for a far lamp.
    float slant = length(vec2(radius, height));
    float cap = radius * radius / (slant * (slant + abs(height)));
    // A spot's cone is tested with the ray that has the same share of the disc's light inside it.
    float cosine = 1.0 - min(share, 1.0) * cap;
    vec3 spread_ray = normal * cosine + sideways * sqrt((1.0 - cosine * cosine) / max(dot(sideways, sideways), 1e-12));
    float falloff = share < 1.0 ? 2.0 * cap / (radius * radius) : height / (apart * apart_squared);
    return height > 0.0 ? falloff * lamp_fade(lamp, apart_squared, share < 1.0 ? spread_ray : offset / apart) : 0.0;
}

LightChoice choose_lamp(vec3 position, vec3 normal, float last_step, vec2 random) {
    vec3 from_anchor = position + frame.from_anchor;
    LightChoice choice = LightChoice(normal, 0.0, vec3(0.0));
    float total = 0.0;
    uint grid = 0u;
    do {
        ivec2 run = cluster_at(grid, from_anchor);
        int stride = max((run.y - run.x + LAMP_CANDIDATES - 1) / LAMP_CANDIDATES, 1);
        run.x += int(random.y * float(stride));
        if (run.x < run.y) {
            do {
                Lamp lamp = lamp_at(int(texelFetch(lamp_clusters, run.x).x));
                vec3 offset = lamp.position - from_anchor;
                float apart = max(length(offset), 1e-4);
                vec3 illuminance = lamp.power * spread_falloff(lamp, offset, normal, max(HOT_SPOT * last_step, 1e-3));
                if (is_picked(brightness(illuminance) * float(stride), total, random.x)) {
                    float reach = lamp.shadow_record >= 0 ? max(apart - BULB_RADIUS_M, 0.0) : 0.0;
                    choice = LightChoice(offset / apart, reach, illuminance / brightness(illuminance));
                }
            } while ((run.x += stride) < run.y);
        }
    } while (++grid < non_uniform(frame.grid_count));
    choice.illuminance *= total;
    return choice;
}
