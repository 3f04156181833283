/* Makes and removes a folder under a 1 kHz timer whose handler lacks SA_RESTART, and prints the
   percentage of signals that failed a system call with EINTR. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

static void count(int number) { (void)number; signals++; }

int main(void) {
    struct sigaction action = {.sa_handler = count};
    struct itimerval timer = {{0, 1000}, {0, 1000}};
    int interrupted = 0;
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &timer, NULL);
    while (signals < 1000) {
        interrupted += mkdir("folder", 0755) < 0 && errno == EINTR;
        interrupted += rmdir("folder") < 0 && errno == EINTR;
    }
    printf("%f", 100.0 * interrupted / signals);
}
