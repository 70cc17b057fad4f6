//! Frames as grids of tiles, and each tile's runs. They are kept up as frames arrive, so that a verify decodes little.

mod fingerprint;
mod grid;
mod history;

pub use fingerprint::{FrameFingerprint, NOISE, TileFingerprint, VISIBLE, luma};
pub use grid::{CELLS, Grid, Tile};
pub use history::{Pace, Run, TileHistory, TileRuns};
