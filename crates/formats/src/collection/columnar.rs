//! Parquet.

use super::{Reader, Step};
use crate::rows::{Row, Value};
use crate::{Error, Place};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;

impl Reader<'_> {
    pub(super) fn parquet(&mut self, name: &str, file: File) -> Step {
        let size = file.metadata().map_err(Error::io(name))?.len();
        let reader = guarded(name, || SerializedFileReader::new(file))?;
        let share = size / reader.metadata().file_metadata().num_rows().max(1) as u64;
        // Small batches, since a row may be a long document.
        let mut rows = guarded(name, || reader.get_row_iter(None))?.with_batch_size(64);
        for line in 1.. {
            let Some(row) = guarded(name, || rows.next().transpose())? else { break };
            let cells = row.into_columns().into_iter().map(|(name, field)| (name.into(), value(field))).collect();
            self.options.bytes_read.fetch_add(share, Ordering::Relaxed);
            let row = Row { place: Place { file: name, line }, cells };
            (self.sink)(self.options.schema.document(row, (line == 1).then_some(self.note)))?;
        }
        Ok(())
    }
}

/// The parquet crate panics on some damaged files, and on types that it has no row form for.
fn guarded<T>(name: &str, step: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T, Error> {
    let unreadable =
        |cause: String| Error::file(name, format!("cannot read this Parquet file: {cause}; write it again"));
    let result = catch_unwind(AssertUnwindSafe(step)).map_err(|_| unreadable("it is damaged".into()))?;
    result.map_err(|error| unreadable(error.to_string()))
}

fn value(field: Field) -> Value<'static> {
    match field {
        Field::Null => Value::Null,
        Field::Str(text) => Value::Text(text.into()),
        Field::Bytes(ref bytes) if let Ok(text) = bytes.as_utf8() => Value::Text(text.to_owned().into()),
        other => Value::Json(other.to_json_value().to_string().into()),
    }
}
