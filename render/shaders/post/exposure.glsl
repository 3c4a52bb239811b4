// The level's exposure, in stops; post/exposure.rs.

layout(binding = auto, std140) uniform Exposure {
    float target; // what the picture is accumulated at
    float shown;  // what it has adapted to so far
} exposure;
