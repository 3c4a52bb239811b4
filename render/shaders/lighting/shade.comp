// Shades each pixel of the visibility buffer once, for the camera or for faces of a probe.
#include "lighting/shading.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto, rgba32ui) uniform writeonly uimage2D shaded_out;

layout(push_constant) uniform Region {
    vec3 forward;
    int first_column;
    ivec2 size;
} region;

void main() {
    if (any(greaterThanEqual(ivec2(gl_GlobalInvocationID.xy), region.size))) return;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(region.first_column, 0);

    Shaded shaded = Shaded(SKY_DEPTH, vec3(0.0, 1.0, 0.0), vec3(0.0), vec3(0.0), vec3(0.0));
    SurfacePoint p;
    if (surface_at(pixel, p)) {
        shaded = shade(p, material_at(p, POOLS, VERTEX_COLORS));
        shaded.depth = frame.capturing != 0u ? length(p.position) : dot(p.position, region.forward);
    } else if (MODE == MODE_LIT) {
        shaded.direct = sky(view_ray(0u, vec2(pixel) + 0.5).y) * frame.exposure;
    } else if (MODE == MODE_OCCLUSION) {
        shaded.direct = vec3(1.0);
    }
    imageStore(shaded_out, pixel, pack_shaded(shaded));
}
