// Shadows from the maps, checked by rays where they are partial.
//
// A map's filter reaches through a wall that is thinner than its texels, and brings in light from the other side. So a
// ray goes along the surface to where that light is. If a wall is in the way, and a second ray finds that the light
// itself is hidden too, the point is in full shadow. A true penumbra is left soft.
#include "lighting/direct.glsl"
#include "rays/leaving.glsl"
#include "indirect/sampling.glsl"

// Set this before asking for direct light.
TracedRay from_receiver;

// A filter that reaches less far than this stays inside any wall that is meant to hold light out.
const float THINNEST_WALL_M = 0.015;

// `at` is the point as the light's own lookup takes it. `range` is FARTHEST for a sun.
float checked(const bool is_sun, uint light, vec3 at, vec3 normal, vec3 to_light, float range, float texel, float radius) {
    // The point, and then half a texel along each axis of the surface.
    mat3 axes = frame_around(normal);
    vec3 lit = vec3(0.0);
    int tap = 0;
    bool is_doubtful = false;
    divergent_do {
        vec3 moved = at + (tap == 0 ? vec3(0.0) : tap == 1 ? axes[0] : axes[1]) * (0.5 * texel);
        float found = is_sun ? sun_shadow(light, moved, normal) : lamp_shadow(int(light), moved, range, normal);
        lit = mix(lit, vec3(found), equal(ivec3(tap), ivec3(0, 1, 2)));
        is_doubtful = is_partial(lit.x) && texel * (radius + 1.0) > THINNEST_WALL_M;
    } while (++tap < 3 && is_doubtful);
    if (!is_doubtful) return lit.x;

    vec2 rise = lit.yz - lit.x;
    bool is_along_surface = dot(rise, rise) > 1e-8 && lit.x < 0.99;
    TracedRay ray = from_receiver;
    ray.is_shadow = true;
    ray.direction = axes * vec3(normalize(rise + 1e-9), 0.0);
    ray.reach = texel * (2.0 * radius + 1.0) / max(length(cross(ray.direction, to_light)), 0.15);
    bool is_blocked = false;
    divergent_do {
        if (!is_along_surface) {
            ray.direction = to_light;
            ray.reach = range - BULB_RADIUS_M;
        }
        is_blocked = !has_escaped(trace(ray));
        if (!is_along_surface) break;
        is_along_surface = false;
    } while (is_blocked);
    return is_blocked ? 0.0 : lit.x;
}

// Where a light's shadows fade out with distance they are partial too. A texel of no size leaves those alone.

float sun_visibility(uint sun, Receiver receiver) {
    uint last = max(frame.suns[sun].cascade_count, 1u) - 1u;
    bool is_fading = first_cascade(sun, receiver.position) >= last && cascade_weight(sun, last, receiver.position) < 1.0;
    return checked(true, sun, receiver.position + receiver.lift, receiver.normal, frame.suns[sun].to_light, FARTHEST,
                   is_fading ? 0.0 : sun_texel_size(sun, receiver.position), frame.suns[sun].shadow_params.w);
}

float lamp_visibility(int record, vec3 offset, float range, Receiver receiver) {
    bool is_fading = range > 0.95 * texelFetch(lamp_shadows, record + 2).z;
    return checked(false, uint(record), offset + receiver.lift, receiver.normal, offset / -range, range,
                   is_fading ? 0.0 : lamp_texel_size(record, range), texelFetch(lamp_shadows, record + 1).w);
}
