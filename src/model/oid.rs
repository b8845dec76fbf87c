//! The ids of git objects.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The id of a git object, SHA-1 or SHA-256.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Oid {
    bytes: [u8; 32],
    length: u8,
}

impl Oid {
    pub fn from_bytes(raw: &[u8]) -> Option<Self> {
        let length = [20, 32].into_iter().find(|length| usize::from(*length) == raw.len())?;
        let mut bytes = [0; 32];
        bytes[..raw.len()].copy_from_slice(raw);
        Some(Self { bytes, length })
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length)]
    }

    /// All zeros is how git writes the id of a file that it has not read.
    pub fn is_zero(&self) -> bool {
        self.bytes == [0; 32]
    }

    pub fn short(&self) -> String {
        self.to_string()[..8].to_owned()
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_bytes().iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Oid {
    type Err = &'static str;
    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        let digit = |byte: Option<&u8>| char::from(*byte?).to_digit(16);
        let byte = |pair: &[u8]| u8::try_from(digit(pair.first())? * 16 + digit(pair.get(1))?).ok();
        let raw: Option<Vec<u8>> = hex.as_bytes().chunks(2).map(byte).collect();
        raw.and_then(|raw| Self::from_bytes(&raw)).ok_or("not a git object id")
    }
}

impl TryFrom<String> for Oid {
    type Error = &'static str;
    fn try_from(hex: String) -> Result<Self, Self::Error> {
        hex.parse()
    }
}

impl From<Oid> for String {
    fn from(id: Oid) -> Self {
        id.to_string()
    }
}

impl JsonSchema for Oid {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "ObjectId".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "pattern": "^[0-9a-f]{40}([0-9a-f]{24})?$" })
    }
}
