//! As much of GDB's remote protocol as it takes to run and halt QEMU's core.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;

use anyhow::{Result, ensure};

const BREAK: u8 = 3;

pub struct Stub {
    stream: BufReader<TcpStream>,
    is_running: bool,
}

impl Stub {
    /// Takes over a core that is halted.
    pub fn new(stream: TcpStream) -> Result<Stub> {
        let mut stub = Stub { stream: BufReader::new(stream), is_running: false };
        // QEMU tells single registers only to a client that has asked what they are.
        stub.ask("qXfer:features:read:target.xml:0,400")?;
        Ok(stub)
    }

    fn send(&mut self, packet: &str) -> Result<()> {
        let sum = packet.bytes().fold(0, u8::wrapping_add);
        Ok(self.stream.get_mut().write_all(format!("${packet}#{sum:02x}").as_bytes())?)
    }

    fn receive(&mut self) -> Result<String> {
        let mut packet = Vec::new();
        self.stream.skip_until(b'$')?;
        self.stream.read_until(b'#', &mut packet)?;
        self.stream.read_exact(&mut [0; 2])?;
        self.stream.get_mut().write_all(b"+")?;
        packet.pop();
        Ok(String::from_utf8(packet)?)
    }

    /// Sends a packet to the halted core, and returns the answer.
    pub fn ask(&mut self, packet: &str) -> Result<String> {
        self.send(packet)?;
        loop {
            let answer = self.receive()?;
            ensure!(!answer.starts_with('E'), "QEMU's debugger answers `{packet}` with `{answer}`");
            // Text for the user, and news of a stop, answer nothing.
            if answer == "OK" || !answer.starts_with(['O', 'T']) {
                return Ok(answer);
            }
        }
    }

    pub fn resume(&mut self) -> Result<()> {
        self.send("c")?;
        self.is_running = true;
        Ok(self.stream.skip_until(b'+').map(drop)?)
    }

    pub fn is_running(&mut self) -> Result<bool> {
        if self.is_running {
            self.stream.get_ref().set_nonblocking(true)?;
            let waiting = self.stream.fill_buf().map(drop);
            self.stream.get_ref().set_nonblocking(false)?;
            match waiting {
                Err(error) if error.kind() == ErrorKind::WouldBlock => std::thread::yield_now(),
                _ => self.is_running = self.receive().map(|_| false)?,
            }
        }
        Ok(self.is_running)
    }

    pub fn halt(&mut self) -> Result<()> {
        if self.is_running()? {
            self.stream.get_mut().write_all(&[BREAK])?;
            self.is_running = self.receive().map(|_| false)?;
        }
        Ok(())
    }

    pub fn register(&mut self, number: u32) -> Result<u32> {
        Ok(u32::from_str_radix(&self.ask(&format!("p{number:x}"))?, 16)?.swap_bytes())
    }

    pub fn set_register(&mut self, number: u32, value: u32) -> Result<()> {
        self.ask(&format!("P{number:x}={:08x}", value.swap_bytes())).map(drop)
    }

    pub fn reset(&mut self) -> Result<()> {
        let command: String = "system_reset".bytes().map(|byte| format!("{byte:02x}")).collect();
        self.ask(&format!("qRcmd,{command}"))?;
        // QEMU resets once it is back in its main loop, which it is by the time that it answers again.
        self.ask("qAttached").map(drop)
    }
}
