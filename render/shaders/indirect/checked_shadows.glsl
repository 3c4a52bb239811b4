// Shadows from the maps, checked by rays where they are partial.
//
// A map's filter reaches through a wall that is thinner than its texels, and brings in light from the other side. So a
// partly lit point keeps its light only if it can see the lamp or sun, or can walk to a place nearby that does. A true
// penumbra stays soft, and a sealed room gets nothing.
#include "lighting/direct.glsl"
#include "rays/leaving.glsl"
#include "indirect/sampling.glsl"

// Set these before asking for direct light.
TracedRay from_receiver;
bool checks_shadows = true;

// `light` leads from the point to the light. The walk is tried first if it is the likelier to succeed.
bool sees_light(vec3 heading, float walk, vec3 light, bool walks_first) {
    const uint WALKING = 1u, FROM_THERE = 2u, FROM_HERE = 3u;
    uint rays = walks_first ? WALKING | FROM_THERE << 2 | FROM_HERE << 4 : FROM_HERE | WALKING << 2 | FROM_THERE << 4;
    bool sees = false;
    divergent_do {
        uint kind = rays & 3u;
        vec3 walked = kind == FROM_THERE ? heading * walk : vec3(0.0);
        TracedRay ray = from_receiver;
        ray.start += walked;
        ray.direction = kind == WALKING ? heading : normalize(light - walked);
        ray.reach = kind == WALKING ? walk : distance(light, walked) - BULB_RADIUS_M;
        ray.is_shadow = kind != WALKING;
        Hit hit = trace(ray);
        if (kind == WALKING) walk = 0.95 * max(hit.distance, 0.0);
        sees = kind != WALKING && has_escaped(hit);
    } while ((rays >>= 2) != 0u && !sees);
    return sees;
}

// `at` is the point as the light's own lookup takes it. `range` is FARTHEST for a sun.
float checked(const bool is_sun, uint light, vec3 at, vec3 normal, vec3 to_light, float range, float texel,
              float radius) {
    // The point, and then half a texel along each axis of the surface.
    mat3 axes = frame_around(normal);
    vec3 lit = vec3(0.0);
    int tap = 0;
    bool is_doubtful = false;
    divergent_do {
        vec3 moved = at + (tap == 0 ? vec3(0.0) : tap == 1 ? axes[0] : axes[1]) * (0.5 * texel);
        float found = is_sun ? sun_shadow(light, moved, normal) : lamp_shadow(int(light), moved, range, normal);
        lit = mix(lit, vec3(found), equal(ivec3(tap), ivec3(0, 1, 2)));
        is_doubtful = is_partial(lit.x) && texel > 0.0 && checks_shadows;
    } while (++tap < 3 && is_doubtful);
    if (!is_doubtful) return lit.x;

    vec3 brighter = axes * vec3(normalize(lit.yz - lit.x + 1e-9), 0.0);
    float walk = texel * (radius + 1.5) / max(length(cross(brighter, to_light)), 0.15);
    return sees_light(brighter, walk, to_light * range, lit.x < 0.5) ? lit.x : 0.0;
}

// Where a light's shadows fade out with distance they are partial too. A texel of no size leaves those alone.

float sun_visibility(uint sun, Receiver receiver) {
    uint last = max(frame.suns[sun].cascade_count, 1u) - 1u;
    bool is_fading = first_cascade(sun, receiver.position) >= last
                  && cascade_weight(sun, last, receiver.position) < 1.0;
    return checked(true, sun, receiver.position + receiver.lift, receiver.normal, frame.suns[sun].to_light, FARTHEST,
                   is_fading ? 0.0 : sun_texel_size(sun, receiver.position), frame.suns[sun].shadow_params.w);
}

float lamp_visibility(int record, vec3 offset, float range, Receiver receiver) {
    bool is_fading = range > 0.95 * texelFetch(lamp_shadows, record + 2).z;
    return checked(false, uint(record), offset + receiver.lift, receiver.normal, offset / -range, range,
                   is_fading ? 0.0 : lamp_texel_size(record, range), texelFetch(lamp_shadows, record + 1).w);
}
