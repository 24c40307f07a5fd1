//! Monitors on fpga.
