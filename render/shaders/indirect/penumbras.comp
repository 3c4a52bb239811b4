// Shades again the pixels that lie in a penumbra indoors, this time with shadows that rays have checked.
#define SINGLE_VIEW
#include "indirect/checked_shadows.glsl"
#include "indirect/shading.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// An alpha of 0 marks those pixels.
layout(binding = auto, rgba16f) uniform image2D radiance_out;

const int PIXELS = 16;

// A workgroup covers 32 by 32 pixels. Each invocation's are scattered, so that all get a fair share of any edge.
ivec2 scattered_pixel(int index) {
    ivec2 block = ivec2(index & 3, index >> 2);
    ivec2 within = ivec2(gl_LocalInvocationID.xy) + ivec2(3 * block.y + block.x, 3 * block.x + 5 * block.y) & 7;
    return ivec2(gl_WorkGroupID.xy) * 32 + block * 8 + ((block.x + block.y & 1) == 0 ? within : within.yx);
}

void main() {
    uint marked = 0u;
    int index = 0;
    do {
        ivec2 pixel = scattered_pixel(index);
        bool is_inside = all(lessThan(pixel, GRID.picture));
        if (is_inside && imageLoad(radiance_out, pixel).a == 0.0) marked |= 1u << index;
    } while (++index < PIXELS);
    if (marked == 0u) return;
    do {
        ivec2 pixel = scattered_pixel(findLSB(marked));
        SurfacePoint p = decode_surface(pixel, visible_at(pixel));
        from_receiver = ray_leaving(p, p.normal);
        float open;
        imageStore(radiance_out, pixel, vec4(opaque_radiance(p, pixel, open), 1.0));
    } while ((marked &= marked - 1u) != 0u);
}
