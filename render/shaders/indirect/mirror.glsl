// What a smooth surface shows in the mirror direction, through further mirrors.
#include "textures/material.glsl"
#include "lighting/brdf.glsl"
#include "lighting/features.glsl"
#include "rays/leaving.glsl"
#include "indirect/cells.glsl"

const int MAX_MIRRORS = 5;

struct Reflection {
    // Whether the first surface is smooth. If not, the rest is undefined.
    bool exists;
    vec3 first_normal;
    // The last ray, and whether it ended in the sky or on `surface`.
    TracedRay ray;
    bool sees_sky;
    SurfacePoint surface;
    MaterialPoint material;
    // What the mirrors after the first let through, and how far the rays went.
    vec3 tint;
    float travelled;
    vec3 guide_position;
    vec3 guide_normal;
};

// Whether a pixel's material may be smooth, from its factors alone.
bool may_be_smooth(uvec2 visible) {
    if (visible.y == 0u) return false;
    uint material = load_instance(packet_of(visible).instance).material;
    bool has_maps = (uint(material_row(material, ROW_EMISSIVE).w) & FLAG_DATA_MAPS) != 0u;
    return has_maps || mirror_share(material_row(material, ROW_FACTORS).y) > 0.0;
}

// A metal is lit along its specular lobe, and anything else from all around.
bool is_lit_as_metal(MaterialPoint material) {
    return material.metallic > 0.5;
}

Reflection reflection_in(SurfacePoint first) {
    Reflection r;
    r.exists = r.sees_sky = false;
    r.surface = first;
    r.tint = vec3(1.0);
    r.travelled = 0.0;
    r.guide_position = first.position;
    r.guide_normal = first.normal;
    // From the world to how it looks in the mirrors so far, while all of them are flat.
    mat3 seeming = mat3(1.0);
    bool is_flat = true;
    int mirrors = 0;
    do {
        r.material = material_at(r.surface, POOLS, VERTEX_COLORS, BY_THE_METRE);
        vec3 normal = r.material.normal;
        bool is_smooth = mirror_share(r.material.roughness) > (mirrors == 0 ? 0.0 : 0.5) && !r.material.unlit;
        if (!is_smooth || (mirrors > 0 && r.material.metallic < 0.9) || mirrors == MAX_MIRRORS) break;
        r.exists = true;
        if (mirrors == 0) r.first_normal = normal;
        if (mirrors > 0) r.tint *= fresnel(r.material.base_color, dot(normal, r.surface.to_eye));
        is_flat = is_flat && !r.surface.is_curved && dot(normal, r.surface.normal) > 0.9999;
        seeming -= 2.0 * outerProduct(seeming * normal, normal);

        r.ray = ray_leaving(r.surface, kept_above(reflect(-r.surface.to_eye, normal), r.surface.geometric_normal));
        Hit hit = trace(r.ray);
        if (hit.instance == NOTHING) {
            r.sees_sky = true;
            r.tint *= float(!is_lost(hit));
            break;
        }
        r.travelled += hit.distance;
        // A curved mirror spreads a pixel's rays, so textures are read more blurred in it.
        vec3 seems_at = first.position - first.to_eye * r.travelled;
        float width = pixel_size_at(seems_at) + (is_flat ? 0.0 : 0.02 * r.travelled);
        vec3 across = unit_or(cross(r.ray.direction, normal), r.surface.tangent.xyz) * width;
        RayCone cone = RayCone(mat2x3(across, cross(across, r.ray.direction)), mat2x3(0.0));
        r.surface = surface_on(hit.instance, hit.triangle, 0u, Ray(r.ray.start, r.ray.direction), cone, true);
        if (is_flat) {
            r.guide_position = seems_at;
            r.guide_normal = normalize(seeming * r.surface.normal);
        }
    } while (++mirrors <= MAX_MIRRORS);
    return r;
}
