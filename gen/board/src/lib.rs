//! Monitors on development boards. [`wiring`] and [`protocol`] serve microcontrollers and FPGAs alike.

pub mod protocol;
pub mod wiring;
