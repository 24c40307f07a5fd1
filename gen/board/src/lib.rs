//! Monitors on board.
