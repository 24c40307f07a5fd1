//! The stores of the host, one kind in each file. Each takes memory only for what has been put into it.

pub mod catalogue;
pub mod cells;
pub mod gauge;
pub mod index;
pub mod point_tree;
pub mod pool;
pub mod table;
mod window;
