// Uses what the host owns after the handle that it came from is gone.

#include "host.h"

#define TITLES "{\"name\": \"fixture/repo/issues\", \"columns\": [\"title\"]}"

static void batch_outlives_reader_and_connection(void) {
    PzConnection *connection = configured(NULL);
    PzReader *reader = opened(connection, TITLES);
    struct ArrowSchema schema;
    struct ArrowArray batch;
    SUCCEEDS(pz->reader_schema(reader, &schema));
    SUCCEEDS(pz->next_batch(reader, &batch));
    pz->reader_close(reader);
    pz->connection_close(connection);

    EXPECT(strcmp(schema.children[0]->name, "title") == 0);
    EXPECT(batch.length == ISSUE_COUNT && batch.n_children == 1);
    const struct ArrowArray *titles = batch.children[0];
    const int32_t *starts = (const int32_t *)titles->buffers[1] + titles->offset;
    for (int64_t row = 0; row < batch.length; row++) {
        EXPECT(memcmp((const char *)titles->buffers[2] + starts[row], "issue ", 6) == 0);
    }
    batch.release(&batch);
    schema.release(&schema);
}

static void stream_outlives_reader(void) {
    PzConnection *connection = configured(NULL);
    PzReader *reader = opened(connection, ISSUES);
    struct ArrowArrayStream stream;
    SUCCEEDS(pz->reader_export(reader, &stream));
    pz->reader_close(reader);

    int64_t rows = 0;
    for (struct ArrowArray batch;; batch.release(&batch)) {
        EXPECT(stream.get_next(&stream, &batch) == 0);
        if (!batch.release) break;
        rows += batch.length;
    }
    EXPECT(rows == ISSUE_COUNT);
    pz->connection_close(connection);
    stream.release(&stream);
}

static void reader_outlives_stream_and_connection(void) {
    PzConnection *connection = configured(NULL);
    PzReader *exported = opened(connection, ISSUES), *unread = opened(connection, ISSUES);
    struct ArrowArrayStream stream;
    SUCCEEDS(pz->reader_export(exported, &stream));
    stream.release(&stream);
    EXPECT(rows_left(exported) == ISSUE_COUNT);

    pz->connection_close(connection);
    read_until_cancelled(unread);
    char *stats;
    SUCCEEDS(pz->reader_stats(exported, &stats));
    EXPECT(held(stats, "\"rows\":27"));
    pz->reader_close(exported);
    pz->reader_close(unread);
}

static void abandoned_read_frees_its_pages(void) {
    PzConnection *connection = configured(NULL);
    PzReader *reader = opened(connection, ISSUES);
    struct ArrowArray batch;
    SUCCEEDS(pz->next_batch(reader, &batch));
    EXPECT(batch.length > 0 && batch.length < ISSUE_COUNT);
    batch.release(&batch);
    pz->reader_close(reader);
    pz->connection_close(connection);
}

int main(int argc, char **argv) {
    start(argc, argv);
    batch_outlives_reader_and_connection();
    stream_outlives_reader();
    reader_outlives_stream_and_connection();
    abandoned_read_frees_its_pages();
    return 0;
}
