// Starts the mirrored layers on the surfaces that mirrors show.
#define SINGLE_VIEW
#define EXACT_HITS
#include "indirect/mirror.glsl"
#include "indirect/origins.glsl"

void main() {
    ivec3 cell;
    if (!own_cell(cell)) return;
    ivec3 mirrored = ivec3(cell.xy, cell.z == 0 ? MIRRORED : BLENDED_MIRRORED);
    uvec4 guide = uvec4(0u);
    uvec2 visible = visible_in(cell);
    if (may_be_smooth(visible)) {
        Reflection r = reflection_in(decode_surface(pixel_of(cell.xy), visible));
        if (r.exists && !r.sees_sky) {
            guide = pack_guide(r.guide_position, r.guide_normal, r.surface.instance);
            PathOrigin origin = diffuse_origin(r.surface, cell.xy);
            origin.roughness = is_lit_as_metal(r.material) ? r.material.roughness : 0.0;
            store_origin(mirrored, origin);
        }
    }
    imageStore(cell_guides_out, mirrored, guide);
}
