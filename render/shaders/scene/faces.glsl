// Which face of a block a triangle belongs to. A block with several materials has an instance for each, and each
// instance leaves out the faces of the others. `Face::at` in the core has the same rule.
#include "scene/scene.glsl"

const float TIE_MARGIN = 0.001;
const float FLUSH_MARGIN = 1e-5;

// 0 to 5 for +X, -X, +Y, -Y, +Z and -Z. Both vectors are in the mesh's own space.
uint face_of(vec3 point, vec3 normal, bool has_insets) {
    vec3 outward = has_insets ? vec3(greaterThan(normal * point, vec3(0.0))) : vec3(0.0);
    vec3 score = abs(normal) + TIE_MARGIN * (vec3(2.0, 0.0, 1.0) + 3.0 * outward);
    if (score.x >= max(score.y, score.z)) return normal.x < 0.0 ? 1u : 0u;
    if (score.z >= score.y) return normal.z < 0.0 ? 5u : 4u;
    return normal.y < 0.0 ? 3u : 2u;
}

// Whether a point of a cut box lies below the side of the mesh's bounds that it faces.
bool is_reveal(Instance instance, vec3 point, uint face) {
    float offset = (point - geometry_floats(instance.mesh).xyz)[face >> 1];
    float half_size = geometry_floats(instance.mesh + 1u)[face >> 1];
    return half_size - ((face & 1u) == 0u ? offset : -offset) > FLUSH_MARGIN * (1.0 + half_size);
}

bool is_left_out(Instance instance, uint triangle) {
    uvec3 corners = geometry_words(triangle).xyz;
    vec3 a = geometry_floats(corners.x).xyz, b = geometry_floats(corners.y).xyz, c = geometry_floats(corners.z).xyz;
    vec3 area = cross(b - a, c - a);
    vec3 normal = area * inversesqrt(max(dot(area, area), 1e-36));
    uint mode = instance.faces >> 6;
    uint face = face_of(a + b + c, normal, mode == FACES_HAS_INSETS);
    if (mode >= FACES_DRAWS_REVEALS && is_reveal(instance, (a + b + c) / 3.0, face)) {
        return mode == FACES_LEAVES_OUT_REVEALS;
    }
    return (instance.faces >> face & 1u) != 0u;
}
