// Which face of a block a triangle belongs to. A block with several materials has an instance for each, and each
// instance leaves out the faces of the others. `Face::at` in the core has the same rule.
#include "scene/scene.glsl"

const float TIE_MARGIN = 0.001;

// 0 to 5 for +X, -X, +Y, -Y, +Z and -Z. Both vectors are in the mesh's own space.
uint face_of(vec3 point, vec3 normal, bool has_insets) {
    vec3 outward = has_insets ? vec3(greaterThan(normal * point, vec3(0.0))) : vec3(0.0);
    vec3 score = abs(normal) + TIE_MARGIN * (vec3(2.0, 0.0, 1.0) + 3.0 * outward);
    if (score.x >= max(score.y, score.z)) return normal.x < 0.0 ? 1u : 0u;
    if (score.z >= score.y) return normal.z < 0.0 ? 5u : 4u;
    return normal.y < 0.0 ? 3u : 2u;
}

bool is_left_out(Instance instance, uint triangle) {
    uvec3 corners = geometry_words(triangle).xyz;
    vec3 a = geometry_floats(corners.x).xyz, b = geometry_floats(corners.y).xyz, c = geometry_floats(corners.z).xyz;
    vec3 area = cross(b - a, c - a);
    vec3 normal = area * inversesqrt(max(dot(area, area), 1e-36));
    uint face = face_of(a + b + c, normal, (instance.faces & FACES_INSET) != 0u);
    return (instance.faces >> face & 1u) != 0u;
}
