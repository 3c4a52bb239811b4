// Starts the diffuse and glossy layers on the surfaces that the camera sees.
#define SINGLE_VIEW
#include "lighting/features.glsl"
#include "textures/material.glsl"
#include "indirect/origins.glsl"

void main() {
    ivec3 cell;
    if (!own_cell(cell)) return;
    ivec3 diffuse = ivec3(cell.xy, cell.z == 0 ? DIFFUSE : BLENDED_DIFFUSE), glossy = ivec3(cell.xy, GLOSSY);
    uvec4 guide = uvec4(0u);
    bool is_glossy = false;
    SurfacePoint p;
    if (surface_from(pixel_of(cell.xy), visible_in(cell), p)) {
        // A cell stands for several pixels, so its textures are blurred to match.
        p.uv_dx *= float(GRID.stride);
        p.uv_dy *= float(GRID.stride);
        p.footprint *= float(GRID.stride);
        MaterialPoint material = material_at(p, POOLS & DATA_POOLS, false, BY_THE_METRE);
        guide = pack_guide(p.position, p.normal, p.instance);
        PathOrigin origin = diffuse_origin(p, cell.xy);
        store_origin(diffuse, origin);

        is_glossy = glossy_share(material.roughness, material.metallic) > 0.0 && mirror_share(material.roughness) < 1.0;
        origin.roughness = material.roughness;
        if (cell.z == 0 && is_glossy) store_origin(glossy, origin);
    }
    imageStore(cell_guides_out, diffuse, guide);
    if (cell.z == 0) imageStore(cell_guides_out, glossy, is_glossy ? guide : uvec4(0u));
}
