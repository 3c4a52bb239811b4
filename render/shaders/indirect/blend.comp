// Lays the blended surfaces over the picture, with traced light.
#define SINGLE_VIEW
#include "lighting/mapped_shadows.glsl"
#include "indirect/shading.glsl"

vec3 layer_radiance(SurfacePoint p, MaterialPoint material, ivec2 pixel, uint layer, out float open) {
    return traced_radiance(p, material, pixel, int(layer), open);
}

#include "lighting/blending.glsl"
