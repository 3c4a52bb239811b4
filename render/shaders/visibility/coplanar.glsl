// Decides between two triangles that the rasterisers found at nearly one depth. Their depths come from snapped vertices,
// and are too coarse for that, so this compares the planes themselves.
#include "scene/packet.glsl"
#include "scene/view.glsl"

// The sine of the largest angle between planes that count as parallel.
const float PARALLEL = 1e-3;
// Parallel planes coincide if their gap is within the rounding of their corners. That grows with the distance from the
// camera, and up to a limit with the size of the mesh.
const float GAP_PER_METRE_AWAY = 4e-6;
const float GAP_PER_METRE_ACROSS = 4e-7;
const float LARGEST_GAP_FOR_SIZE = 2e-4;

struct Face {
    // Of unit length, and on the viewer's side.
    vec3 normal;
    // How far its plane lies in front of the point in question.
    float height;
    float size;
    // Of faces that coincide, the one of the highest rank shows.
    uvec2 rank;
};

Face face_near(vec3 point, vec3 ray, Packet packet, uint member) {
    Instance instance = load_instance(packet.instance);
    uint address = packet.first_triangle + member;
    uvec3 corners = geometry_words(address).xyz;
    vec3 a = geometry_floats(corners.x).xyz;
    vec3 edge_b = scale_and_rotate(instance, geometry_floats(corners.y).xyz - a);
    vec3 edge_c = scale_and_rotate(instance, geometry_floats(corners.z).xyz - a);
    vec3 normal = normalize(cross(edge_b, edge_c));
    normal = dot(normal, ray) > 0.0 ? -normal : normal;
    vec3 to_corner = relative_point(instance, packet.view, a) - point;
    float size = length(to_corner) + length(a * instance.scale);
    return Face(normal, dot(to_corner, normal), size, uvec2(instance.entity_slot, address));
}

bool are_parallel(Face a, Face b) {
    return distance(a.normal, b.normal) < PARALLEL;
}

// Whether `a` hides `b`, which is parallel to it.
bool hides(Face a, Face b, vec3 point) {
    float gap = GAP_PER_METRE_AWAY * length(point)
              + min(GAP_PER_METRE_ACROSS * (a.size + b.size), LARGEST_GAP_FOR_SIZE);
    bool outranks = a.rank.x != b.rank.x ? a.rank.x > b.rank.x : a.rank.y > b.rank.y;
    return abs(a.height - b.height) <= gap ? outranks : a.height > b.height;
}
