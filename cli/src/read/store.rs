//! The bytes of a file or a pipe, which any number of readers can each read from the start.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{Arc, Mutex, MutexGuard},
};

use tempfile::SpooledTempFile;

/// Enough for what is read of a pipe before it is known whether it will be read again.
const COPY_IN_MEMORY: usize = 4 << 20;

#[derive(Clone)]
pub struct Store(Arc<Mutex<Bytes>>);

enum Bytes {
    File(Arc<File>),
    Pipe {
        pipe: Box<dyn Read + Send>,
        /// What the pipe has given, while it may be wanted again.
        copy: SpooledTempFile,
        copied: u64,
        copies: bool,
    },
}

impl Store {
    pub fn of_file(file: Arc<File>) -> Self {
        Self(Arc::new(Mutex::new(Bytes::File(file))))
    }

    pub fn of_pipe(pipe: impl Read + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Bytes::Pipe {
            pipe: Box::new(pipe),
            copy: SpooledTempFile::new(COPY_IN_MEMORY),
            copied: 0,
            copies: true,
        })))
    }

    /// Promises that only one reader will go on, so that no more of a pipe is copied.
    pub fn stop_copying(&self) {
        if let Bytes::Pipe { copies, .. } = &mut *self.lock() {
            *copies = false;
        }
    }

    pub fn read_at(&self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut *self.lock() {
            Bytes::File(file) => {
                file.seek(SeekFrom::Start(position))?;
                file.read(buffer)
            }
            Bytes::Pipe { copy, copied, .. } if position < *copied => {
                copy.seek(SeekFrom::Start(position))?;
                copy.read(buffer)
            }
            Bytes::Pipe {
                pipe,
                copy,
                copied,
                copies,
            } => {
                let count = pipe.read(buffer)?;
                if *copies {
                    copy.seek(SeekFrom::End(0))?;
                    copy.write_all(&buffer[..count])?;
                    *copied += count as u64;
                }
                Ok(count)
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Bytes> {
        self.0.lock().expect("no thread panics")
    }
}
