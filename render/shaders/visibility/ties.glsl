// The samples that lost their pixel by a hair, for settle_ties.comp. src/visibility/ties.rs owns the list.

struct Tie {
    // x and y, in 16 bits each.
    uint pixel;
    uint triangle;
    uint key;
};

layout(binding = auto, std430) buffer Ties { Tie ties[]; };
