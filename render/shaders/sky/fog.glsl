// Height fog. Positions are relative to the camera's origin. `openness`, from 0 to 1, scales the light that the fog
// scatters. Without FOG, every function here compiles to nothing.
#include "sky/sky.glsl"

// What is behind the fog looks like `radiance * transmission + light`. The light is before exposure.
struct Fog {
    vec3 light;
    float transmission;
};

const float ENDLESS = 1e30;

// The mean density over the heights from `low` to `low + span`, as a share of the greatest.
float fog_thickness(float low, float span) {
    float below = clamp(-low / max(span, 1e-9), 0.0, 1.0);
    float thinning = sky.fog.falloff * span * (1.0 - below);
    float mean = thinning > 0.01 ? (1.0 - exp(-thinning)) / thinning : 1.0 - 0.5 * thinning;
    return below + (1.0 - below) * exp(-sky.fog.falloff * max(low, 0.0)) * mean;
}

// The radiance of fog that hides everything. It scatters by the phase function of Henyey and Greenstein.
vec3 fog_radiance(vec3 direction, float openness) {
    float g = sky.fog.asymmetry;
    float spread = 1.0 + g * g - 2.0 * g * dot(direction, sky.fog.to_sun);
    float phase = (1.0 - g * g) / (4.0 * SKY_PI * spread * sqrt(spread));
    // Sunlight that is scattered many times goes every way. Without it, fog would be gloomy with the sun behind one.
    float diffused = max(sky.fog.to_sun.y, 0.0) / (2.0 * SKY_PI);
    vec3 arriving = sky_lobe(direction, g, g * g) + sky.fog.sun_lux * (phase + diffused);
    return sky.fog.color * arriving * openness + sky.fog.glow;
}

// Along any ray, such as a mirror's. `direction` is of unit length, and `reach` is ENDLESS for a ray that escapes.
Fog fog_along(vec3 start, vec3 direction, float reach, float openness) {
    if (!FOG) return Fog(vec3(0.0), 1.0);
    reach = clamp(reach, 0.0, 1e7);
    float rise = direction.y * reach;
    float thickness = fog_thickness(sky.fog.eye_height + start.y + min(rise, 0.0), abs(rise));
    float transmission = exp(-sky.fog.density * reach * thickness);
    return Fog(fog_radiance(direction, openness) * (1.0 - transmission), transmission);
}

// Between the camera and a point that it sees. In an orthographic view, fog begins at the plane of the camera.
Fog fog_before(vec3 position, float openness) {
    if (!FOG) return Fog(vec3(0.0), 1.0);
    vec3 parallel = sky.fog.parallel_rays;
    float is_parallel = dot(parallel, parallel);
    vec3 ray = mix(position, parallel * max(dot(position, parallel), 0.0), round(is_parallel));
    float reach = max(length(ray), 1e-6);
    vec3 direction = ray / reach;
    return fog_along(position - ray + direction * sky.fog.start, direction, reach - sky.fog.start, openness);
}

// Between the camera and the sky, for a pixel's ray.
Fog fog_before_sky(vec3 start, vec3 direction, float openness) {
    return fog_along(start + direction * (sky.fog.start - dot(start, direction)), direction, ENDLESS, openness);
}
