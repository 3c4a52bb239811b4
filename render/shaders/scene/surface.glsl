// From a pixel of the visibility buffer to the surface that it shows.
// Define SINGLE_VIEW first if only the camera is ever shaded: a software device reads a fixed view much faster.
#include "scene/octahedron.glsl"
#include "scene/pixels.glsl"
#include "scene/view.glsl"

struct SurfacePoint {
    // Relative to the view's origin, in world axes.
    vec3 position;
    // Both are of unit length, and flipped to the viewer on a back face.
    vec3 normal;
    vec3 geometric_normal;
    vec3 to_eye;
    vec2 uv;
    vec2 uv_dx;
    vec2 uv_dy;
    // The bitangent, cross(normal, tangent.xyz) * tangent.w, points up the image, as in glTF.
    vec4 tangent;
    vec4 color;
    uint material;
    bool receives_shadows;
    bool back_face;
    uint instance;
    // The instance's position, in the same space as `position`.
    vec3 origin;
    // How far `position` moves from one pixel to the next, in x and in y.
    mat2x3 footprint;
    // Whether the triangle is smooth shaded as part of a curve.
    bool is_curved;
    // Roughly the angle by which `normal` turns from one pixel to the next.
    float normal_change;
    // The triangle's address, the weights of its corners, and how those change from one pixel to the next.
    uint triangle;
    vec3 weights;
    mat2x3 weight_steps;
};

// The offsets to the rays of the next pixels: where a ray starts, and what is added for each unit along it.
struct RayCone {
    mat2x3 at_start;
    mat2x3 widening;
};

vec4 unpack_color(uint word) {
    vec4 stored = unpackUnorm4x8(word);
    return vec4(stored.rgb * stored.rgb, stored.a);
}

// Where a ray meets a triangle. With `any_side`, even a one-sided mesh can be met from behind.
SurfacePoint surface_on(uint instance_index, uint triangle, uint view, Ray ray, RayCone cone, bool any_side) {
    Instance instance = load_instance(instance_index);
    uvec3 corners = geometry_words(triangle).xyz;
    uvec4 a = geometry_words(corners.x), b = geometry_words(corners.y), c = geometry_words(corners.z);

    vec3 corner = relative_point(instance, view, uintBitsToFloat(a.xyz));
    vec3 edge_b = scale_and_rotate(instance, uintBitsToFloat(b.xyz) - uintBitsToFloat(a.xyz));
    vec3 edge_c = scale_and_rotate(instance, uintBitsToFloat(c.xyz) - uintBitsToFloat(a.xyz));
    SurfacePoint p;
    p.to_eye = -normalize(ray.direction);
    vec3 area = cross(edge_b, edge_c);
    vec3 plane = unit_or(area, p.to_eye);
    // The gradients of the weights of corners b and c, within the triangle's plane.
    mat2x3 gradients = mat2x3(cross(edge_c, plane), cross(plane, edge_b)) / max(dot(area, plane), 1e-30);

    // Coverage was decided on snapped vertices, so the ray may pass just outside, or far outside an edge-on triangle.
    float slope = dot(ray.direction, plane);
    float along = dot(corner - ray.start, plane) / (abs(slope) > 1e-12 ? slope : 1e-12);
    vec3 hit = ray.start + along * ray.direction;
    vec2 exact = (hit - corner) * gradients;
    vec3 weights = vec3(1.0 - exact.x - exact.y, exact);
    bool inside = all(greaterThanEqual(weights, vec3(0.0)));
    weights = max(weights, 0.0);
    weights /= weights.x + weights.y + weights.z;
    p.position = inside ? hit : corner + weights.y * edge_b + weights.z * edge_c;

    float mirror = mirror_sign(instance);
    p.back_face = (any_side || has_flag(instance, TWO_SIDED)) && slope * mirror > 0.0;
    float side = p.back_face ? -mirror : mirror;
    p.geometric_normal = plane * side;
    // A normal is stretched by the scale's cofactors, which need no division and carry the mirror's sign.
    mat3 normals = mat3(unpack_normal(a.w), unpack_normal(b.w), unpack_normal(c.w));
    vec3 normal = normals * weights;
    normal = rotated(instance.rotation, normal * instance.scale.yzx * instance.scale.zxy);
    p.normal = unit_or(normal * side, p.geometric_normal);
    p.is_curved = distance(normals[0], normals[1]) + distance(normals[0], normals[2]) > 1e-3;

    a = geometry_words(corners.x + 1u);
    b = geometry_words(corners.y + 1u);
    c = geometry_words(corners.z + 1u);
    mat2 uv_edges = mat2(uintBitsToFloat(b.xy) - uintBitsToFloat(a.xy), uintBitsToFloat(c.xy) - uintBitsToFloat(a.xy));
    mat2x3 footprint = footprint_on(cone.at_start + cone.widening * along, ray.direction, plane);
    mat2x3 turning = mat2x3(normals[1] - normals[0], normals[2] - normals[0]) * (transpose(gradients) * footprint);
    p.normal_change = max(length(turning[0]), length(turning[1]));
    p.uv = uintBitsToFloat(a.xy) + uv_edges * weights.yz;
    p.uv_dx = uv_edges * (footprint[0] * gradients);
    p.uv_dy = uv_edges * (footprint[1] * gradients);
    p.color = mat3x4(unpack_color(a.w), unpack_color(b.w), unpack_color(c.w)) * weights;

    float uv_winding = determinant(uv_edges) < 0.0 ? -1.0 : 1.0;
    vec3 along_u = (edge_b * uv_edges[1].y - edge_c * uv_edges[0].y) * uv_winding;
    vec4 given = mat3x4(unpackSnorm4x8(a.z), unpackSnorm4x8(b.z), unpackSnorm4x8(c.z)) * weights;
    vec3 tangent = a.z != 0u ? scale_and_rotate(instance, given.xyz) : along_u;
    float handedness = a.z != 0u ? (given.w < 0.0 ? -1.0 : 1.0) : -uv_winding;
    tangent = unit_or(tangent - p.normal * dot(tangent, p.normal), unit_or(edge_b, vec3(1.0, 0.0, 0.0)));
    // On a back face the whole frame is negated, so a bump from the front is a dent from behind.
    p.tangent = vec4(p.back_face ? -tangent : tangent, handedness * side);

    p.material = instance.material;
    p.receives_shadows = has_flag(instance, RECEIVES_SHADOWS);
    p.instance = instance_index;
    p.origin = relative_point(instance, view, vec3(0.0));
    p.footprint = footprint;
    p.triangle = triangle;
    p.weights = weights;
    p.weight_steps = mat2x3(-1.0, 1.0, 0.0, -1.0, 0.0, 1.0) * (transpose(gradients) * footprint);
    return p;
}

// `visible` must not be the sky.
SurfacePoint decode_surface(ivec2 pixel, uvec2 visible) {
    Packet packet = packet_of(visible);
#ifdef SINGLE_VIEW
    const uint view = 0u;
#else
    uint view = packet.view;
#endif
    mat2x3 steps = mat2x3(views[view].ray_dx, views[view].ray_dy);
    RayCone cone = RayCone(steps * float(is_orthographic(view)), steps * float(!is_orthographic(view)));
    uint triangle = packet.first_triangle + visible.x % PACKET_TRIANGLES;
    return surface_on(packet.instance, triangle, view, pixel_ray(view, vec2(pixel) + 0.5), cone, false);
}

// False for the sky.
bool surface_from(ivec2 pixel, uvec2 visible, out SurfacePoint p) {
    if (visible.y == 0u) {
        return false;
    }
    p = decode_surface(pixel, visible);
    return true;
}

// Layer 0 is the nearest. All layers lie in front of the opaque surface.
bool blended_surface_at(ivec2 pixel, uint layer, out SurfacePoint p) {
    return surface_from(pixel, blended_at(pixel, layer), p);
}
