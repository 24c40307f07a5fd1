//! embedded-io for the serial ports of HALs that cannot say whether they are ready without trying.

use embedded_hal_nb::{nb, serial};
use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write, WriteReady};

/// One half of a serial port, with room for the byte that was tried.
pub struct Nonblocking<T> {
    half: T,
    held: Option<u8>,
}

impl<T> Nonblocking<T> {
    /// Wraps a receiver or a transmitter.
    pub const fn new(half: T) -> Self {
        Self { half, held: None }
    }
}

/// Any error but an overrun is `InvalidData`.
fn attempt<V, E: serial::Error>(result: nb::Result<V, E>) -> Result<Option<V>, ErrorKind> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(nb::Error::WouldBlock) => Ok(None),
        Err(nb::Error::Other(error)) if error.kind() == serial::ErrorKind::Overrun => Err(ErrorKind::Other),
        Err(nb::Error::Other(_)) => Err(ErrorKind::InvalidData),
    }
}

impl<T> ErrorType for Nonblocking<T> {
    type Error = ErrorKind;
}

impl<T: serial::Read> ReadReady for Nonblocking<T> {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        if self.held.is_none() {
            self.held = attempt(self.half.read())?;
        }
        Ok(self.held.is_some())
    }
}

impl<T: serial::Read> Read for Nonblocking<T> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let Some(first) = buffer.first_mut() else { return Ok(0) };
        while !self.read_ready()? {}
        *first = self.held.take().unwrap_or_default();
        Ok(1)
    }
}

impl<T: serial::Write> WriteReady for Nonblocking<T> {
    fn write_ready(&mut self) -> Result<bool, ErrorKind> {
        if let Some(byte) = self.held
            && attempt(self.half.write(byte))?.is_some()
        {
            self.held = None;
        }
        Ok(self.held.is_none())
    }
}

impl<T: serial::Write> Write for Nonblocking<T> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let Some(&first) = bytes.first() else { return Ok(0) };
        while !self.write_ready()? {}
        self.held = Some(first);
        self.write_ready().map(|_| 1)
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        while !self.write_ready()? || attempt(self.half.flush())?.is_none() {}
        Ok(())
    }
}
