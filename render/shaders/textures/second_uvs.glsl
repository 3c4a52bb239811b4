// The second UVs of a model's part. Its vertices have them only if its material uses them; see scene/mesh.rs.

layout(constant_id = 19) const bool SECOND_UVS = false;

// Their values at a triangle's corners.
mat3x2 second_uvs_of(uint triangle) {
    uvec3 at = geometry_words(triangle).xyz + 2u;
    return mat3x2(geometry_floats(at.x).xy, geometry_floats(at.y).xy, geometry_floats(at.z).xy);
}
