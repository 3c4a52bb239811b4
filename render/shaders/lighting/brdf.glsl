// Lambert plus GGX, with separable Smith masking and Schlick's Fresnel.

const float PI = 3.14159265;

struct Brdf {
    vec3 normal;
    vec3 to_eye;
    vec3 diffuse;
    vec3 f0;
    float n_dot_v;
    float alpha_squared;
    float view_masking;
};

// Smith's G1, divided by twice the cosine.
float masking(float cosine, float alpha_squared) {
    return 1.0 / (cosine + sqrt(alpha_squared + (1.0 - alpha_squared) * cosine * cosine));
}

vec3 fresnel(vec3 f0, float cosine) {
    float grazing = 1.0 - cosine;
    float grazing_squared = grazing * grazing;
    return f0 + (1.0 - f0) * (grazing_squared * grazing_squared * grazing);
}

Brdf make_brdf(vec3 normal, vec3 to_eye, vec3 base_color, float metallic, float roughness) {
    // Interpolated and mapped normals can face away from the eye.
    float n_dot_v = clamp(dot(normal, to_eye), 1e-3, 1.0);
    float alpha_squared = roughness * roughness * roughness * roughness;
    return Brdf(normal, to_eye, base_color * (1.0 - metallic), mix(vec3(0.04), base_color, metallic), n_dot_v,
                alpha_squared, masking(n_dot_v, alpha_squared));
}

// The radiance sent to the eye for each lux that arrives from `to_light`.
vec3 reflected(Brdf brdf, vec3 to_light) {
    float n_dot_l = max(dot(brdf.normal, to_light), 0.0);
    vec3 halfway = to_light + brdf.to_eye;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
    float n_dot_h = dot(brdf.normal, halfway);
    float cos_squared = min(n_dot_h * n_dot_h, 1.0);
    float spread = 1.0 - cos_squared + cos_squared * brdf.alpha_squared;
    float lobe = brdf.alpha_squared / (spread * spread) * brdf.view_masking * masking(n_dot_l, brdf.alpha_squared);
    return (brdf.diffuse + fresnel(brdf.f0, dot(to_light, halfway)) * lobe) * (n_dot_l / PI);
}
