// Shared by the passes that find where each cell's paths start.
#include "rays/leaving.glsl"
#include "indirect/cells.glsl"
#include "indirect/origin.glsl"
#include "indirect/probe_gain.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto, rgba32ui) uniform writeonly uimage2DArray cell_origins_out;
layout(binding = auto, rgba32ui) uniform writeonly uimage2DArray cell_guides_out;

layout(push_constant) uniform Push { uint frame_number; } push;

// The invocations' first layer is for the opaque surface, and their second for the nearest blended one.
uvec2 visible_in(ivec3 cell) {
    return cell.z == 0 ? visible_at(pixel_of(cell.xy)) : blended_at(pixel_of(cell.xy), 0u);
}

PathOrigin diffuse_origin(SurfacePoint p, ivec2 cell) {
    TracedRay ray = ray_leaving(p, p.normal);
    float gain = PROBE_GAINS ? probe_gain(ray, p.geometric_normal, lattice(cell.yx, push.frame_number)) : 1.0;
    return PathOrigin(ray.start, ray.own_slot, ray.own_depth, p.geometric_normal, p.normal, p.to_eye, 0.0, gain);
}

void store_origin(ivec3 cell, PathOrigin origin) {
    uvec4 first, second;
    pack_origin(origin, first, second);
    imageStore(cell_origins_out, origin_texel(cell, 0), first);
    imageStore(cell_origins_out, origin_texel(cell, 1), second);
}
