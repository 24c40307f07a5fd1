//! Monitors on FPGAs.

mod assertions;
mod boards;
mod designs;
mod formal;
mod programs;
mod proofs;
mod synth;
