// Lists the entities that show in a rectangle of the last frame, and describes the surface at its first pixel.
#define SINGLE_VIEW
#include "scene/surface.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto, std430) buffer Picked {
    vec4 position;
    vec4 normal;
    uint slot_bits[];
} picked;
layout(push_constant) uniform Push { ivec2 first; ivec2 last; };

void main() {
    ivec2 pixel = first + ivec2(gl_GlobalInvocationID.xy);
    SurfacePoint p;
    if (any(greaterThan(pixel, last)) || !surface_from(pixel, nearest_at(pixel), p)) {
        return;
    }
    uint slot = load_instance(p.instance).entity_slot, bit = 1u << slot % 32u;
    if ((picked.slot_bits[slot / 32u] & bit) == 0u) {
        atomicOr(picked.slot_bits[slot / 32u], bit);
    }
    if (pixel == first) {
        picked.position = vec4(p.position, 1.0);
        picked.normal = vec4(p.geometric_normal, 0.0);
    }
}
