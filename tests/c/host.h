// What the test hosts share. Each takes the fake server's URL, and exits with 0 if all is well.

#ifndef HOST_H
#define HOST_H

#define _POSIX_C_SOURCE 200809L

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pz_plugin.h"

#define EXPECT(condition) expect((condition), #condition, __FILE__, __LINE__)
#define SUCCEEDS(call) expect_error((call), 0, "", __FILE__, __LINE__)
#define FAILS(call, code, text) expect_error((call), (code), (text), __FILE__, __LINE__)

// 27 rows in 6 pages.
#define ISSUES "{\"name\": \"fixture/repo/issues\", \"options\": {\"per_page\": 5}}"
#define ISSUE_COUNT 27

static const PzPlugin *pz;
static char options[256];

static inline void expect(bool holds, const char *what, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s\n", file, line, what);
        _exit(1);
    }
}

static inline void expect_error(PzError *error, uint32_t code, const char *text, const char *file,
                                int line) {
    const char *message = error ? pz->error_message(error) : "unexpected success";
    expect(pz->error_code(error) == code && strstr(message, text), message, file, line);
    pz->error_free(error);
}

static inline void start(int argc, char **argv) {
    alarm(120);  // A call that hangs ends the test.
    EXPECT(argc == 2);
    snprintf(options, sizeof options, "{\"url\": \"%s\"}", argv[1]);
    pz = pz_plugin_entry(PZ_ABI_VERSION);
    EXPECT(pz != NULL && pz->size >= sizeof(PzPlugin));
}

static inline PzConnection *configured(const PzHost *host) {
    PzConnection *connection;
    SUCCEEDS(pz->configure(options, host, &connection));
    return connection;
}

static inline PzReader *opened(const PzConnection *connection, const char *spec) {
    PzReader *reader;
    SUCCEEDS(pz->open(connection, spec, &reader));
    return reader;
}

static inline int64_t rows_left(const PzReader *reader) {
    for (int64_t rows = 0;;) {
        struct ArrowArray batch;
        SUCCEEDS(pz->next_batch(reader, &batch));
        if (!batch.release) return rows;
        rows += batch.length;
        batch.release(&batch);
    }
}

static inline int64_t rows_of(const PzConnection *connection, const char *spec) {
    PzReader *reader = opened(connection, spec);
    int64_t rows = rows_left(reader);
    pz->reader_close(reader);
    return rows;
}

// Frees a string from the plugin, and says whether it held `text`.
static inline bool held(char *string, const char *text) {
    bool found = strstr(string, text) != NULL;
    pz->string_free(string);
    return found;
}

// Expects a stream's next call to fail, with `text` in its message.
static inline void expect_stream_error(struct ArrowArrayStream *stream, const char *text) {
    struct ArrowArray batch;
    EXPECT(stream->get_next(stream, &batch) != 0);
    const char *message = stream->get_last_error(stream);
    expect(strstr(message, text) != NULL, message, __FILE__, __LINE__);
}

// A `next_batch` on a thread of its own, which must end as cancelled.
static inline void *read_until_cancelled(void *reader) {
    struct ArrowArray batch;
    FAILS(pz->next_batch(reader, &batch), PZ_ERROR_CODE_CANCELLED, "");
    return NULL;
}

static inline pthread_t spawn(void *(*body)(void *), void *argument) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

static inline void join(pthread_t thread) { EXPECT(pthread_join(thread, NULL) == 0); }

// Passes pointers from one thread to another through a pipe, which any POSIX system has.
static int mailbox[2];

static inline void open_mailbox(void) { EXPECT(pipe(mailbox) == 0); }

static inline void post(void *pointer) {
    EXPECT(write(mailbox[1], &pointer, sizeof pointer) == sizeof pointer);
}

static inline void *receive(void) {
    void *pointer;
    EXPECT(read(mailbox[0], &pointer, sizeof pointer) == sizeof pointer);
    return pointer;
}

// A `gate` or `wait` callback that leaves the ticket to whoever calls `receive`.
static inline void post_ticket(void *context, uint64_t number, const char *text, PzTicket *ticket) {
    (void)context, (void)number, (void)text;
    post(ticket);
}

#endif
