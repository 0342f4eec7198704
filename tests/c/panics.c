// Linked with the plugin in tests/examples/panicking_plugin.rs.

#include "host.h"

#define PANICS(call, text) FAILS(call, PZ_ERROR_CODE_INTERNAL, "the plugin panicked: " text)

int main(int argc, char **argv) {
    start(argc, argv);
    char *json;
    PANICS(pz->describe(&json), "in describe");
    PzConnection *connection = configured(NULL);
    PANICS(pz->check(connection, &json), "in check");
    pz->connection_cancel(connection);

    PzReader *reader = opened(connection, "{}");
    struct ArrowArray batch;
    PANICS(pz->next_batch(reader, &batch), "in next_batch");
    PANICS(pz->next_batch(reader, &batch), "in next_batch");
    pz->reader_cancel(reader);
    pz->reader_close(reader);

    // The stream is the reader's last owner, so its release meets the panic in the destructor.
    reader = opened(connection, "{}");
    struct ArrowArrayStream stream;
    SUCCEEDS(pz->reader_export(reader, &stream));
    pz->reader_close(reader);
    expect_stream_error(&stream, "the plugin panicked: in next_batch");
    expect_stream_error(&stream, "after a NUL");
    stream.release(&stream);
    EXPECT(stream.release == NULL);
    pz->connection_close(connection);
    return 0;
}
