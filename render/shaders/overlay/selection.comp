// Writes, for each pixel, one more than the slot of the selected entity that it shows, or 0.
#include "scene/entity_set.glsl"
#include "scene/pixels.glsl"
#include "scene/scene.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto) uniform usamplerBuffer selected_entities;
layout(binding = auto, r32ui) uniform writeonly uimage2D selection_mask;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, visibility_target.size))) {
        return;
    }
    uvec2 visible = nearest_at(pixel);
    uint mark = 0u;
    if (visible.y != 0u) {
        uint slot = load_instance(packet_of(visible).instance).entity_slot;
        mark = is_in_set(selected_entities, slot) ? slot + 1u : 0u;
    }
    imageStore(selection_mask, pixel, uvec4(mark));
}
