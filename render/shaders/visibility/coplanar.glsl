// Decides between two triangles that the rasterisers found at nearly one depth. Their depths come from snapped
// vertices, and are too coarse for that, so this compares the planes themselves.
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
    // From that point.
    mat3 corners;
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
    mat3 to_corners = mat3(to_corner, to_corner + edge_b, to_corner + edge_c);
    return Face(normal, dot(to_corner, normal), to_corners, size, uvec2(instance.entity_slot, address));
}

bool outranks(Face a, Face b) {
    return a.rank.x != b.rank.x ? a.rank.x > b.rank.x : a.rank.y > b.rank.y;
}

bool is_behind(Face a, Face b, float gap) {
    return all(lessThanEqual(b.normal * a.corners, vec3(b.height + gap)));
}

// Whether `a` hides `b`. Where they cross, the answer is `otherwise`.
bool hides(Face a, Face b, vec3 point, bool otherwise) {
    float gap = GAP_PER_METRE_AWAY * length(point)
              + min(GAP_PER_METRE_ACROSS * (a.size + b.size), LARGEST_GAP_FOR_SIZE);
    if (distance(a.normal, b.normal) < PARALLEL) {
        return abs(a.height - b.height) <= gap ? outranks(a, b) : a.height > b.height;
    }
    // The end of a wall that lies inside another only touches that one's front, and must not show through it.
    bool is_b_behind = is_behind(b, a, gap);
    return is_behind(a, b, gap) != is_b_behind ? is_b_behind : otherwise;
}
