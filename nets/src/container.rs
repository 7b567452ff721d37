//! The file that Tribune's own nets and checkpoints are stored in: safetensors, with one JSON
//! header in its metadata.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytemuck::Pod;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const KEY: &str = "tribune";
const VERSION: u32 = 1;
/// Far above any net that the trainer makes.
const LARGEST_NET: u64 = 1 << 28;

/// Why a file of Tribune's own was refused. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ContainerError {
    /// The system could not read it.
    #[error("cannot read the file: {0}")]
    Io(#[from] io::Error),
    /// It is past the limit on size.
    #[error("the file is larger than {} MiB", LARGEST_NET >> 20)]
    Oversized,
    /// Its layout is damaged.
    #[error("truncated or corrupt safetensors file: {0}")]
    Layout(#[from] SafeTensorError),
    /// It is somebody else's safetensors file.
    #[error("this safetensors file was not made by `tribune-bench train`")]
    Foreign,
    /// Its header cannot be read.
    #[error("corrupt header: {0}")]
    Header(#[from] serde_json::Error),
    /// It holds something else.
    #[error("the file holds a Tribune {found}, not a Tribune {wanted}")]
    Kind {
        /// What it holds.
        found: String,
        /// What was asked for.
        wanted: &'static str,
    },
    /// It is from a later release.
    #[error("format version {0} is unknown: this release reads up to {VERSION}")]
    Version(u32),
    /// A part contradicts the header.
    #[error("corrupt file: bad {0}")]
    Corrupt(String),
}

/// What a file says of itself.
pub trait Contents: Serialize + DeserializeOwned {
    /// Tells it from the other kinds. It is stored, and shown to users.
    const KIND: &'static str;
}

#[derive(Serialize, Deserialize)]
struct Header<T> {
    kind: String,
    version: u32,
    contents: T,
}

/// A number that a tensor can hold.
pub trait Element: Pod {
    /// Its name in the file.
    const TYPE: Dtype;
}

impl Element for i8 {
    const TYPE: Dtype = Dtype::I8;
}

impl Element for i16 {
    const TYPE: Dtype = Dtype::I16;
}

impl Element for i32 {
    const TYPE: Dtype = Dtype::I32;
}

impl Element for f32 {
    const TYPE: Dtype = Dtype::F32;
}

/// Whether a file starts as safetensors does: with a short length, and then a JSON object.
pub fn is_container(path: &Path) -> bool {
    let mut start = [0; 9];
    // Opening a pipe would block.
    path.is_file()
        && File::open(path).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
        && start[4..] == *b"\0\0\0\0{"
}

/// Reads a net's file, unless it is too large to be one.
pub fn read_net(path: &Path) -> Result<Vec<u8>, ContainerError> {
    if path.metadata()?.len() > LARGEST_NET {
        return Err(ContainerError::Oversized);
    }
    Ok(std::fs::read(path)?)
}

/// The tensors of a file.
pub struct Tensors<'a>(SafeTensors<'a>);

fn header(bytes: &[u8]) -> Result<Header<serde_json::Value>, ContainerError> {
    let (_, layout) = SafeTensors::read_metadata(bytes)?;
    let text = layout.metadata().as_ref().and_then(|keys| keys.get(KEY));
    Ok(serde_json::from_str(text.ok_or(ContainerError::Foreign)?)?)
}

/// Whether a file says that it is of this kind.
pub fn holds<T: Contents>(bytes: &[u8]) -> bool {
    header(bytes).is_ok_and(|header| header.kind == T::KIND)
}

/// The tensors of a file of any kind.
pub fn tensors(bytes: &[u8]) -> Result<Tensors<'_>, ContainerError> {
    Ok(Tensors(SafeTensors::deserialize(bytes)?))
}

/// Parses a file of one kind.
pub fn open<T: Contents>(bytes: &[u8]) -> Result<(T, Tensors<'_>), ContainerError> {
    let header = header(bytes)?;
    if header.kind != T::KIND {
        return Err(ContainerError::Kind {
            found: header.kind,
            wanted: T::KIND,
        });
    } else if header.version != VERSION {
        return Err(ContainerError::Version(header.version));
    }
    Ok((serde_json::from_value(header.contents)?, tensors(bytes)?))
}

impl<'a> Tensors<'a> {
    /// A tensor's bytes, if it has this type and shape.
    pub fn bytes<T: Element>(
        &self,
        name: &str,
        shape: &[usize],
    ) -> Result<&'a [u8], ContainerError> {
        let tensor = self.0.tensor(name).ok();
        let fitting = tensor.filter(|tensor| tensor.dtype() == T::TYPE && tensor.shape() == shape);
        fitting
            .map(|tensor| tensor.data())
            .ok_or_else(|| ContainerError::Corrupt(format!("tensor {name}")))
    }

    /// A copy of a tensor, as its own numbers or as groups of them.
    pub fn copy<T: Element, Group: Pod>(
        &self,
        name: &str,
        shape: &[usize],
    ) -> Result<Vec<Group>, ContainerError> {
        Ok(bytemuck::pod_collect_to_vec(self.bytes::<T>(name, shape)?))
    }

    /// A tensor of integers, as the numbers that they stand for.
    pub fn floats<T: Element + Into<f64>>(
        &self,
        name: &str,
        shape: &[usize],
        one: f32,
    ) -> Result<Vec<f32>, ContainerError> {
        let integers = self.copy::<T, T>(name, shape)?.into_iter();
        Ok(integers
            .map(|integer| integer.into() as f32 / one)
            .collect())
    }
}

/// A file being put together. Equal contents give equal bytes.
#[derive(Default)]
pub struct Draft<'a>(Vec<(String, TensorView<'a>)>);

impl<'a> Draft<'a> {
    /// Adds a tensor.
    pub fn add<T: Element>(
        &mut self,
        name: &str,
        shape: &[usize],
        numbers: &'a [T],
    ) -> Result<(), ContainerError> {
        let tensor = TensorView::new(T::TYPE, shape.to_vec(), bytemuck::cast_slice(numbers))?;
        self.0.push((name.to_owned(), tensor));
        Ok(())
    }

    /// The file's bytes.
    pub fn finish<T: Contents>(self, contents: &T) -> Result<Vec<u8>, ContainerError> {
        let header = serde_json::to_string(&Header {
            kind: T::KIND.to_owned(),
            version: VERSION,
            contents,
        })?;
        let metadata = HashMap::from([(KEY.to_owned(), header)]);
        Ok(safetensors::serialize(self.0, Some(metadata))?)
    }
}
