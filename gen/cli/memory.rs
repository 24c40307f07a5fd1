//! How much memory the program has taken, and how much it may.

use std::alloc::System;

use bytesize::ByteSize;
use cap::Cap;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

const DEFAULT_LIMIT: ByteSize = ByteSize::gib(4);

pub fn in_use() -> ByteSize {
    ByteSize(ALLOCATOR.allocated() as u64)
}

/// The limit that is `asked` for, or the default. A store doubles as it grows, so under a cap of the system's the
/// default leaves room for that.
pub fn limit(asked: Option<ByteSize>) -> ByteSize {
    #[cfg(unix)]
    let cap = rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(unix))]
    let cap: Option<u64> = None;
    asked.unwrap_or(cap.map_or(DEFAULT_LIMIT, |cap| DEFAULT_LIMIT.min(ByteSize(cap / 5))))
}
