//! Keeps code and constants that a process does not use out of its resident memory.

use std::ffi::{c_int, c_void};
use std::ops::Range;

const PIECE_BYTES: usize = 256 << 10;

/// Since Linux 6.18 one fault maps a whole folio of the page cache, up to 2 MiB, unless that would cross the end of a
/// mapping. This cuts the mappings into pieces, by a flag that changes nothing else: no core dump holds these pages.
pub fn map_code_in_pieces() {
    for segment in read_only_segments() {
        for start in segment.clone().skip(PIECE_BYTES).step_by(2 * PIECE_BYTES) {
            advise(start..segment.end.min(start + PIECE_BYTES), libc::MADV_DONTDUMP);
        }
    }
}

/// Unmaps what rare work touched. The few pages that a helper's loop needs fault back in.
pub fn release_code_pages() {
    read_only_segments().into_iter().for_each(|segment| advise(segment, libc::MADV_DONTNEED));
}

fn advise(pages: Range<usize>, advice: c_int) {
    // SAFETY: the pages are of a read-only segment, which has no private changes to lose.
    unsafe { libc::madvise(pages.start as *mut c_void, pages.len(), advice) };
}

/// The whole pages of each, in the program and its libraries.
fn read_only_segments() -> Vec<Range<usize>> {
    unsafe extern "C" fn collect(info: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
        // SAFETY: the loader passes valid headers, and `found` is the vector below.
        unsafe {
            let (info, page) = (&*info, libc::sysconf(libc::_SC_PAGESIZE) as usize);
            for segment in std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) {
                if segment.p_type == libc::PT_LOAD && segment.p_flags & libc::PF_W == 0 {
                    let start = (info.dlpi_addr + segment.p_vaddr) as usize;
                    let pages = start.next_multiple_of(page)..(start + segment.p_memsz as usize) / page * page;
                    (*found.cast::<Vec<Range<usize>>>()).push(pages);
                }
            }
        }
        0
    }
    let mut found: Vec<Range<usize>> = Vec::new();
    // SAFETY: the callback keeps to the contract above.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut found).cast()) };
    found
}
