//! Monitors on development boards.

mod protocol;
mod wiring;
