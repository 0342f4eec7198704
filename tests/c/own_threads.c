// Counts the process's threads, which only Linux shows in this way.

#include "host.h"

#include <dirent.h>
#include <sched.h>

static int thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    EXPECT(tasks != NULL);
    int count = 0;
    for (struct dirent *task; (task = readdir(tasks));) count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

int main(int argc, char **argv) {
    start(argc, argv);
    char *json;
    SUCCEEDS(pz->describe(&json));
    pz->string_free(json);
    SUCCEEDS(pz->validate(options, &json));
    pz->string_free(json);
    EXPECT(thread_count() == 1);

    PzConnection *connection = configured(NULL);
    PzReader *reader = opened(connection, ISSUES);
    EXPECT(rows_left(reader) == ISSUE_COUNT);
    EXPECT(thread_count() > 1);

    // The kernel lists a thread for a moment after it was joined. One that stays meets the alarm.
    pz->connection_close(connection);
    while (thread_count() > 1) sched_yield();
    pz->reader_close(reader);
    return 0;
}
