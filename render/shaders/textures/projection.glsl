// Gives a shaded point its texture coordinates by the metre.
#include "scene/surface.glsl"
#include "textures/chart.glsl"

// Replaces the point's texture coordinates and tangent. `first_map_row` follows the projection's two rows.
void project_by_the_metre(inout SurfacePoint p, uint flags, int first_map_row) {
    Instance instance = load_instance(p.instance);
    // A hole must be in the same place from both sides, so the back of a cutout shows its texture mirrored.
    float side = p.back_face && has_flag(instance, MASKED) ? -1.0 : 1.0;
    ChartPoint point = ChartPoint(p.position - p.origin, p.normal * side, p.geometric_normal * side, p.is_curved);
    mat2x3 gradients;
    p.uv = uv_by_the_metre(instance, point, flags, first_map_row, gradients);
    p.uv_dx = p.footprint[0] * gradients;
    p.uv_dy = p.footprint[1] * gradients;
    p.tangent = vec4(unit_or(gradients[0] - p.normal * dot(gradients[0], p.normal), p.tangent.xyz), 1.0) * side;
}
