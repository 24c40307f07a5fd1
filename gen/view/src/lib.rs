//! A report as files: a web page, a waveform and a test report.

mod files;
mod junit;
mod page;
mod summary;
mod waveform;
mod words;

pub use files::ReportFiles;
pub use junit::junit;
pub use page::page;
pub use summary::Summary;
pub use waveform::waveform;
