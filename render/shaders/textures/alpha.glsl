// Whether an alpha-masked material is solid at a point.
bool material_covers(uint material, vec2 uv, vec2 uv_dx, vec2 uv_dy, float vertex_alpha) {
    return vertex_alpha >= 0.5;
}
