// Lays the blended surfaces over the picture, with the light of the sky and of probes.
#define SINGLE_VIEW
#include "lighting/shading.glsl"

vec3 layer_radiance(SurfacePoint p, MaterialPoint material, ivec2 pixel, uint layer, out float open) {
    Shaded shaded = shade(p, material);
    open = 1.0;
    return shaded.direct + shaded.indirect;
}

#include "lighting/blending.glsl"
