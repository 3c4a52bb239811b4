// A set of entities, as one bit for each slot. Slots beyond its end are not in it.
bool is_in_set(usamplerBuffer set, uint slot) {
    int word = int(slot / 32u), last = textureSize(set) - 1;
    uint bits = texelFetch(set, min(word, last)).x;
    return word <= last && (bits >> slot % 32u & 1u) != 0u;
}
