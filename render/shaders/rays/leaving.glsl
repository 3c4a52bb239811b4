// Rays that start on a surface that the picture shows.
#include "scene/surface.glsl"
#include "lighting/frame.glsl"
#include "rays/trace.glsl"

TracedRay ray_leaving(SurfacePoint p, vec3 direction) {
    Instance instance = load_instance(p.instance);
    uvec4 contents = geometry_words(instance.mesh + 2u);
    vec3 scale = abs(instance.scale);
    float pixel = pixel_size_at(p.position);
    float lod_error = contents.z != 0u ? pixel : 0.0;
    float own_depth = 1.5 * (lod_error + uintBitsToFloat(contents.w) * max(max(scale.x, scale.y), scale.z));
    // Edges are snapped, so a pixel's point may lie just inside the wall beside it. The way to the eye leads out.
    float clear = clearance(p.position, p.origin);
    vec3 start = p.position + p.geometric_normal * clear + p.to_eye * (clear + 0.02 * pixel);
    return TracedRay(start, direction, FARTHEST, instance.entity_slot, p.geometric_normal, own_depth, false);
}

// A smooth normal can send a ray into its own triangle. This turns it back out.
vec3 kept_above(vec3 direction, vec3 geometric_normal) {
    return direction - geometric_normal * (2.0 * min(dot(direction, geometric_normal), 0.0));
}
