#include <pthread.h>
#include <stdio.h>

void churn(void *shared);

static void *work(void *shared) {
    for (int turn = 0; turn < 100000; turn++) churn(shared);
    return 0;
}

// The second round takes over the free lists of the first.
void in_parallel(void *shared) {
    for (int round = 0; round < 2; round++) {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, shared);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
    }
    puts("joined");
}
