//! The data socket: a ticket comes in, and an Arrow IPC stream goes out.
//!
//! A batch is taken from the plugin only once the last one is written, so a slow pz slows the
//! read and nothing queues up.

use std::io::{self, BufWriter, Read, Write};
use std::time::Duration;

use arrow_ipc::writer::StreamWriter;
use arrow_schema::Schema;
use pz_plugin_abi::Result;
use pz_plugin_abi::client::Reader;

use crate::reads::{Outcome, Reads, Ticket};
use crate::socket::DataStream;
use crate::text;

/// pz takes a read as whole if, and only if, these are its last bytes.
const END_MARKER: [u8; 8] = [0xFF, 0xFF, 0xFF, 0xFF, 0, 0, 0, 0];
/// Announces a message that never comes. Closing is not enough, as a batch can end like the marker.
const FAILURE_MARKER: [u8; 8] = [0xFF, 0xFF, 0xFF, 0xFF, 16, 0, 0, 0];
/// pz sends its ticket as soon as it has connected.
const TICKET_LIMIT: Duration = Duration::from_secs(30);

/// Serves one connection. An unknown or spent ticket gets no byte.
pub(crate) fn serve(mut socket: DataStream, reads: &Reads) -> Option<()> {
    let stream = reads.spend_ticket(&read_ticket(&mut socket).ok()?)?;
    let reader = stream.reader()?;
    let token = write_batches(&reader, &socket).and_then(|()| Ok(reader.state()?.token));
    if token.is_err() {
        // After a failed write the plugin would still be fetching ahead.
        reader.cancel();
    }
    // pz asks for the outcome, and 0.6 reads stderr, as soon as it sees the marker.
    stream.end(Outcome { token: token.clone(), stats: reader.stats().unwrap_or_default() });
    let marker = match token {
        Ok(_) => END_MARKER,
        Err(error) => {
            text::report(&error.message);
            FAILURE_MARKER
        }
    };
    socket.write_all(&marker).ok()
}

/// A schema as pz wants it from GetSchema: a whole stream without a batch.
pub(crate) fn encode_schema(schema: &Schema) -> Result<Vec<u8>> {
    Ok(StreamWriter::try_new(Vec::new(), schema)?.into_inner()?)
}

fn read_ticket(socket: &mut DataStream) -> io::Result<Ticket> {
    let mut ticket = Ticket::default();
    socket.set_read_timeout(Some(TICKET_LIMIT))?;
    socket.read_exact(&mut ticket)?;
    Ok(ticket)
}

/// Leaves the stream unfinished: the writer's own `finish` would send the end marker.
fn write_batches(reader: &Reader, socket: &DataStream) -> Result<()> {
    let mut writer = StreamWriter::try_new(BufWriter::new(socket), &reader.schema())?;
    writer.flush()?;
    while let Some(batch) = reader.next_batch()? {
        // pz is not known to accept an empty batch.
        if batch.num_rows() > 0 {
            writer.write(&batch)?;
            writer.flush()?;
        }
    }
    Ok(())
}
