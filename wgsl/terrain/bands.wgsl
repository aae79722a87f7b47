// The ground is drawn in bands of distance, so that the near ones can hide the far ones.

const DISTANCE_BINS = 192u;

/// Eight bins to a doubling, from a metre up.
fn distance_bin(from_eye_m: vec2f) -> u32 {
    return min((bitcast<u32>(length(from_eye_m) + 1.0) - 0x3f800000u) >> 20u, DISTANCE_BINS - 1u);
}
