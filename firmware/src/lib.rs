//! What runs on a microcontroller: the stores and links that generated monitors embed. Nothing here allocates or can panic.

#![no_std]

#[cfg(feature = "board")]
pub mod board;
pub mod link;
pub mod store;

/// The file of [`link`] as text.
#[cfg(feature = "sources")]
pub const LINK_SOURCE: &str = include_str!("link.rs");

/// A file of [`store`].
#[cfg(feature = "sources")]
pub struct StoreSource {
    /// The name of its module.
    pub module: &'static str,
    /// The types that generated code may name.
    pub exports: &'static [&'static str],
    /// Its text.
    pub text: &'static str,
}

/// The files of [`store`]. One may need `entry` and `saved`, and no other.
#[cfg(feature = "sources")]
pub const STORE_SOURCES: [StoreSource; 11] = [
    StoreSource { module: "cells", exports: &["Cells"], text: include_str!("store/cells.rs") },
    StoreSource { module: "direct", exports: &["Direct"], text: include_str!("store/direct.rs") },
    StoreSource { module: "entry", exports: &["Entry"], text: include_str!("store/entry.rs") },
    StoreSource { module: "hashed", exports: &["Hashed"], text: include_str!("store/hashed.rs") },
    StoreSource {
        module: "image",
        exports: &["Format", "ImageError", "Opened", "Part", "Persistent"],
        text: include_str!("store/image.rs"),
    },
    StoreSource { module: "mask", exports: &["Mask"], text: include_str!("store/mask.rs") },
    StoreSource { module: "pool", exports: &["Forks", "Grant", "Pool"], text: include_str!("store/pool.rs") },
    StoreSource { module: "saved", exports: &["Saved"], text: include_str!("store/saved.rs") },
    StoreSource { module: "small", exports: &["Small"], text: include_str!("store/small.rs") },
    StoreSource { module: "wide", exports: &["Wide"], text: include_str!("store/wide.rs") },
    StoreSource { module: "window", exports: &["Window"], text: include_str!("store/window.rs") },
];

/// The files of [`board`] as text, each with its name. `mod.rs` can be the root of a crate.
#[cfg(all(feature = "sources", feature = "board"))]
pub const BOARD_SOURCES: &[(&str, &str)] = &[
    ("mod.rs", include_str!("board/mod.rs")),
    ("capture.rs", include_str!("board/capture.rs")),
    ("chip.rs", include_str!("board/chip.rs")),
    ("emulation.rs", include_str!("board/emulation.rs")),
    ("nonblocking.rs", include_str!("board/nonblocking.rs")),
    ("protocol.rs", include_str!("board/protocol.rs")),
    ("reporter.rs", include_str!("board/reporter.rs")),
    ("ring.rs", include_str!("board/ring.rs")),
    ("settings.rs", include_str!("board/settings.rs")),
    ("source.rs", include_str!("board/source.rs")),
    ("spi.rs", include_str!("board/spi.rs")),
    ("station.rs", include_str!("board/station.rs")),
    ("value.rs", include_str!("board/value.rs")),
    ("watched.rs", include_str!("board/watched.rs")),
];
