// Reading the capture by the texels of a cube map.
#include "probes/capture.glsl"

layout(binding = auto) uniform usampler2D captured_pixels;

// A cube map's faces are mirror images of what a camera sees.
Shaded captured(int face, ivec2 texel, out vec3 direction) {
    direction = normalize(cube_point(face, (vec2(texel) + 0.5) / float(settings.resolution)));
    ivec2 pixel = ivec2((face + 1) * settings.resolution - 1 - texel.x, texel.y);
    Shaded shaded = unpack_shaded(texelFetch(captured_pixels, pixel, 0));
    if (shaded.depth >= SKY_DEPTH) shaded.direct = settings.sky_horizon + settings.sky_rise * direction.y;
    return shaded;
}
