// POSIX or Windows threads. C11's own are missing from too many C libraries.
#if !defined(_WIN32) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE // NOLINT: the C library's own name
#endif

#include "base/threads.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#include <sched.h>
#include <unistd.h>
#endif

enum {
    MAX_THREADS = 256,
    STACK_SIZE = 4 << 20,
};

typedef struct Work {
    void (*function)(void *user);
    void *user;
} Work;

#ifdef _WIN32

typedef HANDLE Thread;

static DWORD WINAPI enter(void *argument)
{
    const Work *work = argument;
    work->function(work->user);
    return 0;
}

static bool start(Thread *thread, Work *work)
{
    *thread = CreateThread(NULL, STACK_SIZE, enter, work, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return *thread != NULL;
}

static void join(Thread thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

size_t threads_processor_count(void)
{
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return info.dwNumberOfProcessors;
}

#else

typedef pthread_t Thread;

static void *enter(void *argument)
{
    const Work *work = argument;
    work->function(work->user);
    return NULL;
}

static bool start(Thread *thread, Work *work)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool is_started = pthread_create(thread, &attributes, enter, work) == 0;
    pthread_attr_destroy(&attributes);
    return is_started;
}

static void join(Thread thread)
{
    pthread_join(thread, NULL);
}

size_t threads_processor_count(void)
{
#ifdef CPU_COUNT
    // A container may be allowed far fewer processors than the machine has.
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}

#endif

void threads_run(size_t count, void (*function)(void *user), void *user)
{
    Work work = {function, user};
    Thread threads[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < count && started < MAX_THREADS && start(&threads[started], &work))
        started++;
    function(user);
    while (started)
        join(threads[--started]);
}
