// Turns the capture into a cube map of radiance, bounced light included.
#include "probes/captured.glsl"
#include "probes/lookup.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto, rgba16f) uniform writeonly image2DArray faces_out;

void main() {
    ivec3 texel = ivec3(gl_GlobalInvocationID);
    vec3 direction;
    Shaded shaded = captured(texel.z, texel.xy, direction);
    vec3 bounced = shaded.indirect * probe_diffuse(settings.cube, direction * min(shaded.depth, 1e5), shaded.normal);
    imageStore(faces_out, texel, vec4(min(shaded.direct + bounced, 65000.0), 1.0));
}
