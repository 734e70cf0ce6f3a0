// Each column starts a segment in the first row of each block of `period` elements.

#import scan/operator

fn ups_is_head(index: u32) -> bool {
    // Going backwards, the caller asks about the next element, and means that of the next row.
    let ahead = select(0u, ups_params.inner - 1u, UPS_REVERSE);
    return (ups_params.first + index + ahead) % ups_params.period < ups_params.inner;
}
