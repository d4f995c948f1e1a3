//! Makes a refused allocation an ordinary failure of the command, wherever it happens. Rust would
//! abort, which leaves unfinished outputs behind. Large allocations also get huge pages.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{Cursor, Write};
use std::sync::Once;

use crate::files;

struct ExitWhenRefused;

#[global_allocator]
static ALLOCATOR: ExitWhenRefused = ExitWhenRefused;

// SAFETY: each call is passed on to the system's allocator as it came, and none unwinds.
unsafe impl GlobalAlloc for ExitWhenRefused {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the layout goes on unchanged, and `System` asks no more of it than we do.
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the layout goes on unchanged, and `System` asks no more of it than we do.
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the block came from `System`, with this layout.
        granted(unsafe { System.realloc(start, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.dealloc(start, layout) }
    }
}

/// glibc sets 64 MiB of addresses aside for each thread, which would use up a `ulimit -v`.
pub fn spare_limited_addresses() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the limit is writable, and no other thread allocates yet.
    unsafe {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        libc::getrlimit(libc::RLIMIT_AS, &mut limit);
        if limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

fn granted(start: *mut u8, bytes: usize) -> *mut u8 {
    if start.is_null() {
        exit(bytes);
    }
    #[cfg(target_os = "linux")]
    if bytes >= 32 << 20 {
        ask_for_huge_pages(start, bytes);
    }
    start
}

/// They spare most page faults. A kernel without them refuses, harmlessly.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(start: *mut u8, bytes: usize) {
    // SAFETY: the advice changes no byte, so it may cover the whole pages around the block.
    unsafe {
        let before = start.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(start.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE);
    }
}

/// It allocates nothing, and takes no lock that the refused thread might hold.
#[cold]
fn exit(bytes: usize) -> ! {
    // Threads that are refused together give one message.
    static REPORT: Once = Once::new();
    REPORT.call_once(|| {
        files::remove_hidden();
        let mut line = Cursor::new([0; 100]);
        let _ = writeln!(line, "upsweep: out of memory: the system refused {bytes} bytes");
        let len = line.position() as usize;
        // SAFETY: the array holds so many bytes.
        unsafe { libc::write(libc::STDERR_FILENO, line.get_ref().as_ptr().cast(), len) };
    });
    // SAFETY: it has no conditions, and unlike `exit` runs no handlers, which might allocate.
    unsafe { libc::_exit(libc::EXIT_FAILURE) }
}
