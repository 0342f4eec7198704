// Prints the number and the title of each issue of a repository.
//
//   cargo build --release
//   cc -Iinclude examples/c/read.c "$PWD/target/release/libpz_github_plugin.so" -o target/read
//   target/read '{"url": "https://api.github.com"}' OWNER/REPO

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "pz_plugin.h"

static const PzPlugin *pz;

static void or_exit(PzError *error) {
    if (error) {
        fprintf(stderr, "%s\n", pz->error_message(error));
        pz->error_free(error);
        exit(1);
    }
}

// Anyone can write a title, so control characters are kept from the terminal.
static void print_text(const unsigned char *text, const unsigned char *end) {
    for (; text < end; text++) {
        bool is_c1_control = text[0] == 0xC2 && text[1] < 0xA0;
        putchar(is_c1_control || *text < 0x20 || *text == 0x7F ? ' ' : *text);
        text += is_c1_control;
    }
}

// A null is printed as 0 or as no text. To tell them apart, look at the bitmap in buffers[0].
static void print_batch(const struct ArrowArray *batch) {
    const struct ArrowArray *number = batch->children[0], *title = batch->children[1];
    const int32_t *numbers = (const int32_t *)number->buffers[1] + number->offset;
    const int32_t *starts = (const int32_t *)title->buffers[1] + title->offset;
    const unsigned char *text = title->buffers[2];
    for (int64_t row = 0; row < batch->length; row++) {
        printf("#%" PRId32 " ", numbers[row]);
        print_text(text + starts[row], text + starts[row + 1]);
        putchar('\n');
    }
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s OPTIONS_JSON OWNER/REPO\n", argv[0]);
        return 2;
    }
    pz = pz_plugin_entry(PZ_ABI_VERSION);
    // Not `sizeof(PzPlugin)`: a later header adds calls that this program does not need.
    if (!pz || pz->size <= offsetof(PzPlugin, reader_close)) {
        fprintf(stderr, "the plugin is older than this program\n");
        return 1;
    }
    char spec[512];
    snprintf(spec, sizeof spec, "{\"name\": \"%s/issues\", \"columns\": [\"number\", \"title\"]}",
             argv[2]);

    PzConnection *connection;
    PzReader *reader;
    or_exit(pz->configure(argv[1], NULL, &connection));
    or_exit(pz->open(connection, spec, &reader));
    for (;;) {
        struct ArrowArray batch;
        or_exit(pz->next_batch(reader, &batch));
        if (!batch.release) break;
        print_batch(&batch);
        batch.release(&batch);
    }
    pz->reader_close(reader);
    pz->connection_close(connection);
    return 0;
}
