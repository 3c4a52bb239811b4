// Choosing one sun and one lamp for a bounce, each by the light that it gives if nothing is in the way.
#include "lighting/lamps.glsl"
#include "indirect/emitters.glsl"

// Of a longer list of lamps, only every so many is looked at.
const int LAMP_CANDIDATES = 12;
// A lamp close to a wall makes a spot so small and bright that paths seldom find it. For bounced light the lamp is moved
// away from the wall, to this share of the path's last step. The wall gets the same light in all, over a wider spot.
const float LAMP_STANDOFF = 0.12;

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
                float height = dot(offset, normal);
                vec3 moved = offset + normal * max(LAMP_STANDOFF * last_step - height, 0.0);
                float apart = max(length(offset), 1e-4), moved_apart = max(length(moved), 0.01);
                float falloff = lamp_fade(lamp, apart * apart, moved / moved_apart) / (moved_apart * moved_apart);
                vec3 illuminance = height > 0.0 ? lamp.power * (falloff * dot(moved, normal) / moved_apart) : vec3(0.0);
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
