// Lists that are wrapped into the rows of a texture, which Mesa reads much faster than a buffer.

/// The first texel of an item that has `each`. gpu/lists.py gives a row a power of two of items.
fn list_texel(size: vec2u, each: u32, index: u32) -> vec2u {
    let bits = firstLeadingBit(size.x) - firstLeadingBit(each);
    return vec2u((index & ((1u << bits) - 1u)) * each, index >> bits);
}
