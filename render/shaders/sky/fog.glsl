// Height fog. Positions are relative to the camera's origin. `openness`, from 0 to 1, scales the light that the fog
// scatters. Without FOG, every function here compiles to nothing.
#include "sky/sky.glsl"

// What is behind the fog looks like `radiance * transmission + light`. The light is before exposure.
struct Fog {
    vec3 light;
    float transmission;
};

const float ENDLESS = 1e30;

// Along any ray, such as a mirror's. `direction` is of unit length, and `reach` is ENDLESS for a ray that escapes.
Fog fog_along(vec3 start, vec3 direction, float reach, float openness) {
    return Fog(vec3(0.0), 1.0);
}

// Between the camera and a point that it sees.
Fog fog_before(vec3 position, float openness) {
    return Fog(vec3(0.0), 1.0);
}

// Between the camera and the sky, for a pixel's ray.
Fog fog_before_sky(vec3 start, vec3 direction, float openness) {
    return Fog(vec3(0.0), 1.0);
}
