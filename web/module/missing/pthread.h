// The module has one thread. Starting another fails, which its callers allow for.
#ifndef REFRACT_WEB_PTHREAD_H
#define REFRACT_WEB_PTHREAD_H

#include <errno.h>
#include <sys/types.h>

#define PTHREAD_MUTEX_INITIALIZER                                                                  \
    {                                                                                              \
        0                                                                                          \
    }

static inline int pthread_attr_init(pthread_attr_t *attributes)
{
    return ENOSYS;
}

static inline int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t size)
{
    return ENOSYS;
}

static inline int pthread_attr_destroy(pthread_attr_t *attributes)
{
    return ENOSYS;
}

static inline int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                 void *(*function)(void *), void *argument)
{
    return ENOSYS;
}

static inline int pthread_join(pthread_t thread, void **result)
{
    return ENOSYS;
}

static inline int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    return 0;
}

static inline int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    return 0;
}

#endif
